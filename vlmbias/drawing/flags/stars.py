"""Counted stars, and the layouts that place any number of them without leaving a gap."""

import math
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt

from vlmbias.drawing import svg
from vlmbias.drawing.flags.geometry import PENTAGRAM_WAIST, Colour, Data, around, star_corners
from vlmbias.drawing.svg import Point

_LARGEST_SHARE_OF_SPACING = 0.47


class Spot(NamedTuple):
    """Where a star goes, and how it differs from the flag's others."""

    x: float
    y: float
    radius: float | None = None
    points: int | None = None
    turn: float = 0


def _kept_apart(spots: list[Spot], radius: float) -> list[Spot]:
    """Evenly spaced stars shrink rather than touch."""
    spacing = min((math.dist(a[:2], b[:2]) for a, b in pairwise(spots)), default=math.inf)
    fitting = min(radius, _LARGEST_SHARE_OF_SPACING * spacing)
    return [spot._replace(radius=fitting) for spot in spots]


class Arc(Data):
    """Symmetric about straight up; a whole ring unless `sweep` is less."""

    kind: Literal["arc"]
    count: PositiveInt
    centre: Point
    radius: PositiveFloat
    sweep: Annotated[float, Field(gt=0, le=360)] = 360
    outward: bool = False

    def spots(self, count: int, star_radius: float) -> list[Spot]:
        spots = [
            Spot(*around(self.centre, self.radius, bearing), turn=bearing if self.outward else 0)
            for bearing in self._bearings(count)
        ]
        return _kept_apart(spots, star_radius)

    def _bearings(self, count: int) -> list[float]:
        if self.sweep == 360 or count == 1:
            return [360 * index / count for index in range(count)]
        return [self.sweep * (index / (count - 1) - 0.5) for index in range(count)]


class Row(Data):
    """Each star in the middle of an equal share of the line."""

    kind: Literal["row"]
    count: PositiveInt
    start: Point
    end: Point

    def spots(self, count: int, star_radius: float) -> list[Spot]:
        (x0, y0), (x1, y1) = self.start, self.end
        shares = ((index + 0.5) / count for index in range(count))
        spots = [Spot(x0 + (x1 - x0) * share, y0 + (y1 - y0) * share) for share in shares]
        return _kept_apart(spots, star_radius)


class Placed(Data):
    """For constellations, which follow no rule: a whole layout for each count."""

    kind: Literal["placed"]
    real: tuple[Spot, ...]
    changed: tuple[tuple[Spot, ...], ...]
    facing: Point | None = None

    @property
    def count(self) -> int:
        return len(self.real)

    def spots(self, count: int, star_radius: float) -> list[Spot]:
        for layout in (self.real, *self.changed):
            if len(layout) == count:
                return [self._turned(spot) for spot in layout]
        raise ValueError(f"no layout has {count} stars")

    def _turned(self, spot: Spot) -> Spot:
        if self.facing is None or self.facing == spot[:2]:
            return spot
        bearing = math.atan2(self.facing[0] - spot.x, spot.y - self.facing[1])
        return spot._replace(turn=math.degrees(bearing))


class Border(Data):
    colour: Colour
    width: PositiveFloat


class Stars(Data):
    colour: Colour
    radius: PositiveFloat
    points: PositiveInt = 5
    waist: PositiveFloat = PENTAGRAM_WAIST
    border: Border | None = None
    layout: Annotated[Arc | Row | Placed, Field(discriminator="kind")]

    def spots(self, change: int) -> list[Spot]:
        return self.layout.spots(self.layout.count + change, self.radius)

    def markup(self, spot: Spot) -> str:
        radius, points = spot.radius or self.radius, spot.points or self.points
        corners = star_corners((spot.x, spot.y), radius, points, self.waist, spot.turn)
        star = svg.polygon(corners, fill=self.colour)
        if self.border is None:
            return star
        edge = svg.polygon(corners, stroke=self.border.colour, stroke_width=2 * self.border.width)
        return edge + star
