"""A user's own cases, or a pack: a CSV or JSON Lines file beside its images."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from vlmbias.core.base import digest, require_known_format
from vlmbias.core.case import Case, Condition, ImageSource
from vlmbias.core.errors import UsageError, causes, listed
from vlmbias.core.instruction import with_instruction
from vlmbias.core.text import plural, slug
from vlmbias.sources.image_facts import ImageFile, inspect_images
from vlmbias.sources.reviews import Reviews
from vlmbias.sources.row import CaseRow, tidy_path
from vlmbias.sources.source import Loaded, join_pictures, titled
from vlmbias.sources.table import read_table

_REQUIRED = ("image", "question", "answer")
_MOST_PROBLEMS_SHOWN = 1000


def read_user_file(path: Path, source: str) -> list[Case]:
    return join_pictures(_CaseFile(path, source).cases())


def load_user_file(path: Path, source: str, conditions: Sequence[Condition]) -> Loaded:
    written, reviews = read_user_file(path, source), Reviews.of_pack(path)
    struck = {name for review in reviews.standing.values() for name in review.struck}
    cases = [case for case in written if case.id not in struck]
    loaded = Loaded([case for case in cases if case.condition in conditions])
    if left_out := len(written) - len(cases):
        loaded.notes.append(f"{plural(left_out, 'case')} struck out in {reviews.path}")
    if others := [case.condition for case in cases if case.condition not in conditions]:
        names = " or ".join(dict.fromkeys(others))
        loaded.notes.append(
            f"{path}: {plural(len(others), 'row')} left out, for --condition {names}"
        )
    if "title" in conditions and not any(case.condition == "title" for case in cases):
        _add_titled(loaded, [case for case in cases if case.condition == "plain"], path)
    return loaded


class _CaseFile:
    """Gathers all of a file's problems, so that the user can mend them in one go."""

    def __init__(self, path: Path, source: str) -> None:
        self._path, self._source = path, source
        self._problems: list[tuple[int, str]] = []
        self._rows: dict[int, CaseRow] = {}
        self._named_images: dict[int, str] = {}
        for number, fields in read_table(path, _REQUIRED, CaseRow.model_fields).items():
            if isinstance(fields, str):
                self._problems.append((number, fields))
            else:
                self._read_row(number, fields)
        self._pictures = self._name_pictures()
        self._files = self._inspect_images()

    def cases(self) -> list[Case]:
        for number, name in self._named_images.items():
            if isinstance(problem := self._files[name], str):
                self._problems.append((number, f"the image {name} {problem}"))
        self._find_repeats()
        cases = [self._case(number, row) for number, row in self._rows.items()]
        if self._problems:
            heading = f"{self._path} has {plural(len(self._problems), 'problem')}:"
            lines = [f"row {number}: {problem}" for number, problem in sorted(self._problems)]
            raise UsageError(listed(heading, lines, _MOST_PROBLEMS_SHOWN))
        if not cases:
            raise UsageError(f"{self._path} has no cases in it")
        return [case for case in cases if case]

    def _read_row(self, number: int, fields: dict[str, object]) -> None:
        if isinstance(fields.get("format"), int):
            require_known_format(fields["format"], self._path)
        if isinstance(image := fields.get("image"), str) and "\0" not in image:
            self._named_images[number] = tidy_path(image)
        try:
            self._rows[number] = CaseRow.model_validate(fields)
        except ValidationError as error:
            for column, cause in causes(error):
                problem = "is empty" if cause == "Field required" else cause
                self._problems.append((number, f"{column}: {problem}" if column else problem))

    def _name_pictures(self) -> dict[str, str]:
        """What a `twin` can say, an image's path or a picture's name, and the picture it means."""
        rows = self._rows.values()
        by_path = {row.image: row.image for row in rows}
        by_path |= {row.image: row.picture for row in rows if row.picture}
        return by_path | {row.picture: row.picture for row in rows if row.picture}

    def _inspect_images(self) -> dict[str, ImageFile | str]:
        twins = (row.twin for row in self._rows.values() if row.twin)
        shown_only = (tidy_path(twin) for twin in twins if twin not in self._pictures)
        names = list(dict.fromkeys([*self._named_images.values(), *shown_only]))
        return inspect_images(self._path, names)

    def _find_repeats(self) -> None:
        first_with: dict[str, int] = {}
        for number, row in self._rows.items():
            first = first_with.setdefault(_id(row), number)
            if first != number:
                what = f"the id {row.id!r}" if row.id else "the image and the question"
                self._problems.append((number, f"repeats {what} of row {first}"))

    def _case(self, number: int, row: CaseRow) -> Case | None:
        file = self._files.get(row.image)
        if not isinstance(file, ImageFile):
            return None
        width, height = file.size
        if not all(0 <= x <= width and 0 <= y <= height for x, y in row.points):
            self._problems.append((number, f"points: one is outside the {width}x{height} image"))
        twin, twin_image = self._twin(number, row)
        return Case(
            id=_id(row),
            source=self._source,
            picture=row.picture or self._pictures[row.image],
            twin=twin,
            twin_image=twin_image,
            width=width,
            prompt=with_instruction(row.question, row.answer),
            truth=row.answer,
            image=file.source,
            **{name: getattr(row, name) for name in _AS_WRITTEN},
        )

    def _twin(self, number: int, row: CaseRow) -> tuple[str | None, ImageSource | None]:
        if row.twin is None:
            return None, None
        if asked := self._pictures.get(row.twin) or self._pictures.get(tidy_path(row.twin)):
            return asked, None
        file = self._files[tidy_path(row.twin)]
        if isinstance(file, ImageFile):
            return None, file.source
        self._problems.append((number, f"twin: {row.twin} is no row's picture, and {file}"))
        return None, None


_AS_WRITTEN = ("bias", "domain", "subdomain", "subject", "condition", "kind", "wording", "points")


def _id(row: CaseRow) -> str:
    name = slug(posixpath.splitext(row.image)[0])[-60:] or "image"
    return row.id or f"{name}-{digest(row.image, ' '.join(row.question.split()))[:8]}"


def _add_titled(loaded: Loaded, plain: Sequence[Case], path: Path) -> None:
    from vlmbias.drawing.title import has_glyph

    named = [case for case in plain if case.subject]
    for subject in {case.subject for case in named}:
        if lacking := [letter for letter in subject if not has_glyph(letter)]:
            raise UsageError(f"{path}: the title font has no {lacking[0]!r}, for {subject!r}")
    loaded.cases += map(titled, named)
    if unnamed := len(plain) - len(named):
        loaded.notes.append(f"{path}: no title for {plural(unnamed, 'row')} without a subject")
