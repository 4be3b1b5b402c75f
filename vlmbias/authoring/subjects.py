"""The subjects to make pictures of, in a file that a user can edit or write."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import ConfigDict, Field, ValidationError, model_validator

from vlmbias.core.base import FORMAT, Frozen, read_stored, require_known_format
from vlmbias.core.errors import UsageError, causes, listed
from vlmbias.core.files import write_atomically
from vlmbias.sources.row import OneLine

MOST_SUBJECTS = 1000
_MOST_BYTES = 2**20
_EXAMPLE = '[[subject]]\nname = "hand"\nfeature = "fingers"\nfamiliar = 5\nchange = 1'


class Subject(Frozen):
    model_config = ConfigDict(extra="forbid")

    name: OneLine = Field(min_length=1)
    feature: OneLine = Field(min_length=1)
    """What is counted, in the plural."""
    familiar: int = Field(ge=1, le=200)
    change: int = Field(1, ge=-20, le=20)
    where: OneLine = Field("in this picture", min_length=1)
    """Ends the counting questions, and must not name the subject."""

    @model_validator(mode="before")
    @classmethod
    def _any_case(cls, fields: Any) -> Any:
        return {k.lower(): v for k, v in fields.items()} if isinstance(fields, dict) else fields

    @model_validator(mode="after")
    def _changes_the_count(self) -> Self:
        if not self.change or self.familiar + self.change < 1:
            raise ValueError("the change must alter the count, and leave one at least")
        return self

    @property
    def key(self) -> str:
        return self.name.casefold()


def validated(entries: Sequence[object]) -> tuple[list[Subject], list[str]]:
    """The sound ones, and what is wrong with the others."""
    subjects, problems = [], []
    for number, entry in enumerate(entries, 1):
        try:
            subjects.append(Subject.model_validate(entry))
        except ValidationError as error:
            for field, cause in causes(error):
                problems.append(": ".join(filter(None, (f"subject {number}", field, cause))))
    return subjects, problems


def read_subjects(path: Path) -> dict[str, Subject]:
    if not path.exists():
        return {}
    entries = _tables(path)
    subjects, problems = validated(entries)
    names = Counter(subject.key for subject in subjects)
    problems += [f"{name!r} is there twice" for name, times in names.items() if times > 1]
    if problems:
        raise UsageError(listed(f"{path} can't be used:", problems))
    return {subject.key: subject for subject in subjects}


def find_subject(subjects: dict[str, Subject], name: str, path: Path) -> Subject:
    if (subject := subjects.get(" ".join(name.split()).casefold())) is None:
        raise UsageError(f"{path} has no subject {name!r}. Each is written like this:\n{_EXAMPLE}")
    return subject


def append_subjects(path: Path, subjects: Sequence[Subject]) -> None:
    """What the user wrote stays as it is, comments and all."""
    before = path.read_text("utf-8-sig").rstrip() if path.exists() else f"format = {FORMAT}"
    tables = (tomli_w.dumps(subject.model_dump(exclude={"where"})) for subject in subjects)
    write_atomically(path, f"{before}\n" + "".join(f"\n[[subject]]\n{table}" for table in tables))


def _tables(path: Path) -> list[object]:
    if path.stat().st_size > _MOST_BYTES:
        raise UsageError(f"{path} is larger than the limit of 1 MB")
    try:
        document = tomllib.loads(read_stored(path).decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"{path} isn't TOML in UTF-8: {error}") from None
    require_known_format(document.pop("format", FORMAT), path)
    entries = document.pop("subject", [])
    if document or not isinstance(entries, list):
        raise UsageError(f"{path} may hold only subjects, each written like this:\n{_EXAMPLE}")
    if len(entries) > MOST_SUBJECTS:
        raise UsageError(f"{path} has more than the limit of {MOST_SUBJECTS:,} subjects")
    return entries
