"""The folder in which a pack is made: its subjects, its pictures and their reviews."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from PIL import Image

from vlmbias.authoring.placing import Mark
from vlmbias.authoring.subjects import Subject, find_subject, read_subjects
from vlmbias.core.base import Stored, digest, read_stored
from vlmbias.core.files import write_atomically
from vlmbias.core.locks import only_writer
from vlmbias.core.text import slug
from vlmbias.sources.image_cache import encoded
from vlmbias.sources.image_files import decode
from vlmbias.sources.reviews import Reviews

# Twice the widest picture that is exported.
_LONGEST_SIDE = 2304


class Record(Stored):
    """Lies beside its picture, and says where that came from."""

    subject: str
    role: Literal["original", "candidate", "placement"]
    original: str | None = None
    """The id of the item that a candidate was made from."""
    mark: Mark | None = None
    origin: dict[str, str]


@dataclass(frozen=True)
class Item:
    path: Path
    record: Record

    @cached_property
    def id(self) -> str:
        """Follows the content, so that no review holds for a picture that has been replaced."""
        mark = self.record.mark.model_dump_json() if self.record.mark else ""
        return digest(read_stored(self.path), self.record.subject, self.record.role, mark)

    def pixels(self) -> Image.Image:
        return decode(read_stored(self.path))[0]

    def size(self) -> tuple[int, int]:
        with Image.open(self.path) as image:
            return image.size


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.subjects_file = folder / "subjects.toml"
        self._pictures = folder / "pictures"

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return read_subjects(self.subjects_file)

    def subject(self, name: str) -> Subject:
        return find_subject(self.subjects, name, self.subjects_file)

    def subject_of(self, item: Item) -> Subject:
        return item.record.mark.subject if item.record.mark else self.subject(item.record.subject)

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(self.folder / "reviews.jsonl")

    def spending(self) -> AbstractContextManager[None]:
        """Two commands at once would both pay for what is missing."""
        return only_writer(self.folder / ".lock")

    def items(self) -> list[Item]:
        """Each original is followed by its candidates."""
        found = (self._item(path) for path in sorted(self._pictures.glob("*.png")))
        unique = {item.id: item for item in found if item}.values()
        return sorted(
            unique,
            key=lambda i: (i.record.subject, i.record.original or i.id, bool(i.record.original)),
        )

    def find(self, subject: str, *slot: str) -> Item | None:
        return self._item(self._path(subject, slot))

    def add(self, record: Record, pixels: Image.Image, *slot: str) -> Item:
        """`slot` says which of the subject's pictures this is, the same on every try."""
        path = self._path(record.subject, slot)
        pixels.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.LANCZOS)
        write_atomically(path.with_suffix(".json"), record.model_dump_json(indent=2) + "\n")
        write_atomically(path, encoded(pixels))
        return Item(path, record)

    def _path(self, subject: str, slot: tuple[str, ...]) -> Path:
        return self._pictures / f"{slug(subject)[:40]}-{digest(subject, *slot)[:12]}.png"

    def _item(self, path: Path) -> Item | None:
        return Item(path, Record.read(path.with_suffix(".json"))) if path.exists() else None
