"""The flags of fixtures/flags.toml, checked as they are read."""

import tomllib
from functools import cache
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, TypeAdapter, model_validator

from vlmbias.core.files import FIXTURES
from vlmbias.drawing.flags.emblems import Emblem
from vlmbias.drawing.flags.geometry import Colour, Data
from vlmbias.drawing.flags.stars import Stars


class Stripes(Data):
    count: PositiveInt
    canton: PositiveInt | None = None
    """How many stripes the canton spans, if there is one."""


class Flag(Data):
    name: str
    """As it follows "the flag of"."""
    size: tuple[PositiveFloat, PositiveFloat]
    bands: Annotated[tuple[Colour, ...], Field(min_length=1)]
    weights: tuple[PositiveFloat, ...] = ()
    emblems: tuple[Emblem, ...] = ()
    stripes: Stripes | None = None
    stars: Stars | None = None
    changes: Annotated[tuple[int, ...], Field(min_length=1)]

    @property
    def counted(self) -> str:
        return "stars" if self.stars else "stripes"

    @property
    def familiar(self) -> int:
        if self.stars:
            return self.stars.layout.count
        assert self.stripes
        return self.stripes.count

    @model_validator(mode="after")
    def _counts_one_kind_of_thing(self) -> Self:
        if (self.stars is None) == (self.stripes is None):
            raise ValueError("give either stars or stripes")
        if self.stars and any(emblem.kind in ("star", "starfield") for emblem in self.emblems):
            raise ValueError("a star among the emblems would be seen but not counted")
        return self

    @model_validator(mode="after")
    def _bands_can_be_told_apart(self) -> Self:
        if self.weights and (self.stripes or len(self.weights) != len(self.bands)):
            raise ValueError("give one weight for each band, and none for counted stripes")
        if self.stripes and not 2 <= len(set(self.bands)) == len(self.bands):
            raise ValueError("stripes need two or more colours, each listed once, or they merge")
        return self

    @model_validator(mode="after")
    def _changes_can_be_drawn(self) -> Self:
        if 0 in self.changes or len(set(self.changes)) < len(self.changes):
            raise ValueError("changes must differ from 0 and from each other")
        if self.familiar + min(self.changes) < 1:
            raise ValueError("a change leaves nothing to count")
        if self.stars:
            for change in self.changes:
                self.stars.spots(change)
        return self


@cache
def catalogue() -> dict[str, Flag]:
    entries = tomllib.loads((FIXTURES / "flags.toml").read_text(encoding="utf-8"))
    return TypeAdapter(dict[str, Flag]).validate_python(entries)
