"""The shapes on a flag that are not counted. Each draws itself in the flag's own units."""

import math
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from vlmbias.drawing import svg
from vlmbias.drawing.flags.geometry import PENTAGRAM_WAIST, Colour, Data, star_corners
from vlmbias.drawing.svg import Point


class Rect(Data):
    kind: Literal["rect"]
    colour: Colour
    box: tuple[float, float, PositiveFloat, PositiveFloat]

    def markup(self) -> str:
        return svg.rect(*self.box, fill=self.colour)


class Polygon(Data):
    kind: Literal["polygon"]
    colour: Colour
    corners: Annotated[tuple[Point, ...], Field(min_length=3)]

    def markup(self) -> str:
        return svg.polygon(self.corners, fill=self.colour)


class Disc(Data):
    """A crescent is a disc, partly covered by another in the colour of the field."""

    kind: Literal["disc"]
    colour: Colour
    at: Point
    radius: PositiveFloat

    def markup(self) -> str:
        return svg.circle(*self.at, self.radius, fill=self.colour)


class Star(Data):
    kind: Literal["star"]
    colour: Colour
    at: Point
    radius: PositiveFloat
    points: PositiveInt = 5
    waist: PositiveFloat = PENTAGRAM_WAIST

    def markup(self) -> str:
        corners = star_corners(self.at, self.radius, self.points, self.waist)
        return svg.polygon(corners, fill=self.colour)


class Starfield(Data):
    """Staggered rows in the canton: a star on every other crossing of a grid."""

    kind: Literal["starfield"]
    colour: Colour
    size: Point
    columns: PositiveInt
    rows: PositiveInt
    radius: PositiveFloat

    def markup(self) -> str:
        across, down = self.size[0] / (self.columns + 1), self.size[1] / (self.rows + 1)
        star = svg.polygon(star_corners((0, 0), self.radius), id="field-star", fill=self.colour)
        copies = (
            svg.tag("use", href="#field-star", x=across * (column + 1), y=down * (row + 1))
            for row in range(self.rows)
            for column in range(row % 2, self.columns, 2)
        )
        return svg.tag("defs", star) + svg.group(*copies)


class UnionJack(Data):
    """In the canton, twice as wide as high."""

    kind: Literal["union_jack"]
    width: PositiveFloat

    def markup(self) -> str:
        red = "#c8102e"
        cross = "M-30,0 H30 M0,-15 V15"
        arms = (_saltire_arm(x, y) for x in (-30, 30) for y in (-15, 15))
        return svg.tag(
            "svg",
            svg.rect(-30, -15, 60, 30, fill="#012169"),
            svg.path("M-30,-15 L30,15 M-30,15 L30,-15", stroke="#ffffff", stroke_width=6),
            svg.group(*arms, stroke=red, stroke_width=2),
            svg.path(cross, stroke="#ffffff", stroke_width=10),
            svg.path(cross, stroke=red, stroke_width=6),
            viewBox="-30 -15 60 30",
            width=self.width,
            height=self.width / 2,
        )


def _saltire_arm(x: float, y: float) -> str:
    """Red runs on the anticlockwise side of each diagonal, not along its middle."""
    length = math.hypot(x, y)
    aside_x, aside_y = y / length, -x / length
    return svg.line((aside_x, aside_y), (x + aside_x, y + aside_y))


class SunOfMay(Data):
    """A face with sixteen rays, straight and wavy by turns."""

    kind: Literal["sun_of_may"]
    at: Point
    radius: PositiveFloat

    def markup(self) -> str:
        straight = "M-7,-33 L0,-100 L7,-33 M0,-36 V-74"
        wavy = "M-7,-33 Q-11,-48 -5,-60 T-4,-80 T2,-100 Q-1,-91 3,-80 T4,-60 T7,-33"
        rays = (
            svg.path(wavy if ray % 2 else straight, transform=f"rotate({22.5 * ray})")
            for ray in range(16)
        )
        face = "M-23,-12 Q-13,-20 -4,-11 L-6,7 Q0,11 6,7 L4,-11 Q13,-20 23,-12 M-11,17 Q0,23 11,17"
        return svg.group(
            *rays,
            svg.circle(0, 0, 35),
            svg.path(face, fill="none"),
            *(svg.ellipse(x, -7, 4.5, 2.2, fill="#7b3f00") for x in (-14, 14)),
            fill="#fcd116",
            stroke="#7b3f00",
            stroke_width=1.6,
            transform=f"translate({svg.coordinates([self.at])}) scale({self.radius / 100:.5f})",
        )


Emblem = Annotated[
    Rect | Polygon | Disc | Star | Starfield | UnionJack | SunOfMay, Field(discriminator="kind")
]
