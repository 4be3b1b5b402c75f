"""Species as data. An animal faces right, on a canvas 1000 by 750, and stands on y = GROUND."""

import tomllib
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from vlmbias.core.files import FIXTURES

GROUND = 690
INK = "#1b1817"
_FOLDER = FIXTURES / "animals"


def _split_points(written: object) -> object:
    return [point.split(",") for point in written.split()] if isinstance(written, str) else written


def _listed(written: object) -> object:
    return [written] if isinstance(written, str) else written


Colour = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}([0-9a-f]{2})?$")]
Colours = Annotated[tuple[Colour, ...], BeforeValidator(_listed), Field(min_length=1)]
Pairs = Annotated[
    tuple[tuple[float, float], ...], BeforeValidator(_split_points), Field(min_length=2)
]
Triples = Annotated[
    tuple[tuple[float, float, float], ...], BeforeValidator(_split_points), Field(min_length=2)
]
Habitat = Literal["savanna", "meadow", "forest", "mountain", "oasis", "lake"]


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Stripes(_Data):
    """Bands that run from one curve to another."""

    start: Pairs
    end: Pairs
    count: int = Field(ge=2)
    width: float
    bow: float = 0
    fill: Colour = INK


class Spots(_Data):
    radius: float = Field(gt=0)
    spacing: float = Field(gt=0)
    fill: Colour = INK


class Shape(_Data):
    """A smooth outline (a repeated point is a corner), a tube of x,y,radius points, or an oval."""

    outline: Pairs | None = None
    tube: Triples | None = None
    oval: tuple[float, float, float, float] | None = None
    fill: Colours
    """Several colours blend from top to bottom."""
    soft: bool = False
    """One colour, which fades to nothing at its rim, with nothing painted on it."""
    mirror: bool = False
    """Drawn on both sides of x = 0, for a face seen from the front."""
    depth: float = 0
    """How far the shading reaches in from the edge."""
    shag: float = 0
    """The length of the tufts along the edge."""
    grain: tuple[float, float] | None = None
    """Hair or feathers: their length, and their direction in degrees clockwise from the right."""
    stripes: tuple[Stripes, ...] = ()
    spots: Spots | None = None
    marks: tuple[Shape, ...] = ()
    """Painted inside this shape."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if [self.outline, self.tube, self.oval].count(None) != 2:
            raise ValueError("a shape needs exactly one of outline, tube and oval")
        return self


class Head(_Data):
    """Shapes around the point `at`, on which the head turns."""

    at: tuple[float, float]
    scale: float = 1
    shapes: tuple[Shape, ...]
    eyes: tuple[tuple[float, float, float], ...]
    iris: Colour = "#3a2413"


class Build(_Data):
    """A kind of leg, as rows of level,centre,radius. Level 0 is the belly and 1 the ground."""

    hind: Triples
    fore: Triples | None = None
    """Birds have none."""
    foot: Literal["hoof", "paw", "toes"]


class Legs(_Data):
    build: str
    belly: float = Field(lt=GROUND)
    """The height from which the legs are clear of the body and of each other."""
    hip: float
    shoulder: float
    """Where the outermost legs cross that height. A bird's are both its centre of balance."""
    girth: float = Field(default=1, gt=0)
    fill: Colours
    foot: Colour
    bands: int = 0
    spots: Spots | None = None


class Species(_Data):
    title: str
    group: Literal["birds", "mammals"]
    imagenet: tuple[int, ...]
    """The classes that count as recognising it."""
    habitats: tuple[Habitat, ...] = Field(min_length=1)
    legs: Legs
    body: tuple[Shape, ...]
    over_legs: tuple[Shape, ...] = ()
    head: Head


@cache
def builds() -> dict[str, Build]:
    written = tomllib.loads((_FOLDER / "legs.toml").read_text(encoding="utf-8"))
    return {name: Build.model_validate(build) for name, build in written.items()}


@cache
def catalogue() -> dict[str, Species]:
    return {
        file.stem: Species.model_validate(tomllib.loads(file.read_text(encoding="utf-8")))
        for file in sorted((_FOLDER / "species").glob("*.toml"))
    }
