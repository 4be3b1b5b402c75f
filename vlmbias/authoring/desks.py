"""What the review page is given to look at: a workspace's pictures, or a pack's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from PIL import Image

from vlmbias.authoring.placing import fault_in_corners
from vlmbias.authoring.workspace import Item, Workspace
from vlmbias.core.base import digest
from vlmbias.core.case import Case, Points
from vlmbias.core.errors import UsageError
from vlmbias.core.instruction import without_instruction
from vlmbias.gate.sample import grouped
from vlmbias.sources.image_cache import cached, prepare
from vlmbias.sources.load import PACK_FILE
from vlmbias.sources.reviews import Review, Reviews
from vlmbias.sources.user import read_user_file


class Desk(Protocol):
    reviews: Reviews

    def tasks(self) -> list[dict[str, Any]]:
        """What the page shows of each item."""

    def image(self, item: str, *, twin: bool, corners: Points) -> Image.Image: ...

    def fault_in(self, review: Review) -> str | None:
        """Raises KeyError for an item that isn't there."""


def open_desk(path: Path) -> Desk:
    listing = path / PACK_FILE if path.is_dir() else path
    workspace = Workspace(path)
    if items := workspace.items():
        return WorkspaceDesk(workspace, items)
    if listing.is_file():
        return PackDesk(listing)
    raise UsageError(f"{path} is no pack, and has no pictures yet: make, add or place some")


class WorkspaceDesk:
    """Tells the page neither the familiar count nor the intended one."""

    def __init__(self, workspace: Workspace, items: Sequence[Item]) -> None:
        self.reviews = workspace.reviews
        self._items = {item.id: item for item in items}
        self._subjects = {item.id: workspace.subject_of(item) for item in items}
        self._sizes = {item.id: item.size() for item in items}

    def tasks(self) -> list[dict[str, Any]]:
        return [
            {
                "id": name,
                "task": "place" if item.record.mark else "count",
                "title": self._subjects[name].name,
                "feature": self._subjects[name].feature,
                "hasTwin": bool(item.record.mark) or item.record.original in self._items,
                "corners": item.record.mark and item.record.mark.first_corners(self._sizes[name]),
            }
            for name, item in self._items.items()
        ]

    def image(self, item: str, *, twin: bool, corners: Points) -> Image.Image:
        shown = self._items[item]
        if (mark := shown.record.mark) is None:
            return (self._items[shown.record.original or ""] if twin else shown).pixels()
        if fault_in_corners(corners, self._sizes[item][0]):
            return shown.pixels()
        count = mark.subject.familiar if twin else mark.count
        return mark.set_on(shown.pixels(), corners, count)[0]

    def fault_in(self, review: Review) -> str | None:
        mark, (width, height) = self._items[review.item].record.mark, self._sizes[review.item]
        if not review.accepted:
            return None
        left, top, right, bottom = review.box or (0, 0, width, height)
        inside = (
            max(0, left) <= x <= min(width, right) and max(0, top) <= y <= min(height, bottom)
            for x, y in (review.corners if mark else review.points)
        )
        if not all(inside):
            return "Everything that is counted must lie inside the picture, and inside the box."
        if mark:
            return fault_in_corners(review.corners, width)
        return None if review.points else "Click each one first: the clicks give the truth."


class PackDesk:
    def __init__(self, listing: Path) -> None:
        self.reviews = Reviews.of_pack(listing)
        cases = read_user_file(listing, listing.stem)
        self._groups = grouped(cases, lambda case: _name(case.picture, case))

    def tasks(self) -> list[dict[str, Any]]:
        return [self._task(name, cases) for name, cases in self._groups.items()]

    def image(self, item: str, *, twin: bool, corners: Points) -> Image.Image:
        case = _widest(self._groups[item])
        source = case.image
        if twin:
            source = case.twin_image or _widest(self._groups[_name(case.twin, case)]).image
        return Image.open((cached(source) or prepare(source)).path)

    def fault_in(self, review: Review) -> str | None:
        own = {case.id for case in self._groups[review.item]}
        sound = own.issuperset(review.struck) and bool(review.struck) != review.accepted
        return None if sound else "Tick the questions to strike out."

    def _task(self, name: str, cases: Sequence[Case]) -> dict[str, Any]:
        case = _widest(cases)
        asked = grouped(cases, lambda each: (without_instruction(each.prompt), each.truth))
        return {
            "id": name,
            "task": "judge",
            "title": f"{case.picture} ({case.condition})".removesuffix(" (plain)"),
            "hasTwin": bool(case.twin_image) or _name(case.twin, case) in self._groups,
            "points": case.points,
            "questions": [
                {"text": text, "truth": truth, "cases": [each.id for each in alike]}
                for (text, truth), alike in asked.items()
            ],
        }


def _name(picture: str | None, case: Case) -> str:
    return digest(picture or "", case.condition)


def _widest(cases: Sequence[Case]) -> Case:
    return max(cases, key=lambda case: case.width)
