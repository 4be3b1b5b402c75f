"""A person's decisions on pictures, in the order in which they were made."""

from pathlib import Path

from pydantic import ConfigDict, Field

from vlmbias.core.base import Stored, json_lines
from vlmbias.core.case import Points
from vlmbias.core.files import write_atomically


class Review(Stored):
    model_config = ConfigDict(allow_inf_nan=False)

    item: str
    accepted: bool
    reason: str = Field("", max_length=2000)
    points: Points = Field((), max_length=2000)
    """Where the reviewer clicked, in pixels. Their number is the truth."""
    box: tuple[float, float, float, float] | None = None
    """Around the subject: left, top, right, bottom."""
    corners: Points = ()
    """Of a placed mark, clockwise from its top left."""
    struck: tuple[str, ...] = ()
    """The ids of a pack's cases that no run is to ask."""


class Reviews:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.reload()

    def reload(self) -> None:
        self._made = list(Review.read_lines(self.path)) if self.path.exists() else []

    @classmethod
    def of_pack(cls, listing: Path) -> Reviews:
        return cls(listing.with_suffix(".reviews.jsonl"))

    @property
    def standing(self) -> dict[str, Review]:
        """The latest on each item."""
        return {review.item: review for review in self._made}

    def add(self, review: Review) -> None:
        self._save([*self._made, review])

    def undo(self) -> Review | None:
        last = self._made[-1] if self._made else None
        self._save(self._made[:-1])
        return last

    def _save(self, made: list[Review]) -> None:
        write_atomically(self.path, json_lines(made))
        self._made = made
