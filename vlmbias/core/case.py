"""A case: one image, one question, its truth and its familiar answer."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import computed_field

from vlmbias.core.base import Frozen, Stored

Answer = int | Literal["yes", "no"]
Kind = Literal["count", "identify"]
Condition = Literal["plain", "title", "no-background"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
Points = tuple[tuple[float, float], ...]


class Drawing(Frozen):
    """Which built-in picture to draw, and how."""

    domain: str
    seed: int
    name: str
    width: int
    bare: bool


class ImageSource(Frozen):
    """How to get a case's image. `content` is a hash of the file, or of the scene's markup."""

    origin: Path | Drawing
    content: str
    title: str = ""


class Facts(Stored):
    """What every record of a case says about it."""

    id: str
    source: str
    picture: str
    """Cases with one picture rise and fall together, so statistics count them as one."""
    domain: str
    subdomain: str = ""
    subject: str = ""
    twin: str | None = None
    """The unchanged picture."""
    condition: Condition = "plain"
    kind: Kind = "count"
    wording: str = ""
    """Which of a picture's questions this is: q1, q2 or q3."""
    width: int
    prompt: str
    truth: Answer
    bias: Answer | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def control(self) -> bool:
        """The familiar answer is the true one, as on an unchanged picture."""
        return self.bias == self.truth

    @property
    def size_of_change(self) -> int | None:
        if isinstance(self.truth, int) and isinstance(self.bias, int):
            return self.truth - self.bias
        return None

    def facts(self) -> dict[str, object]:
        return {name: self.__dict__[name] for name in _FACTS}


_FACTS = tuple(Facts.model_fields)


class Case(Facts):
    image: ImageSource
    points: Points = ()
    """Where the counted elements are, in pixels from the image's top left corner."""
    twin_image: ImageSource | None = None
    """The unchanged picture, where it is only shown and no case asks about it."""
