"""What the parts of a flag share: strict data, and stars."""

import math
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from vlmbias.drawing.svg import Point

Colour = Annotated[str, StringConstraints(pattern=r"^#[0-9a-f]{6}$")]

PENTAGRAM_WAIST = 0.382
"""A regular five-pointed star's inner radius, as a share of its outer one."""


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def around(centre: Point, distance: float, bearing: float) -> Point:
    """`bearing` is in degrees, clockwise from straight up."""
    angle = math.radians(bearing)
    return centre[0] + distance * math.sin(angle), centre[1] - distance * math.cos(angle)


def star_corners(
    centre: Point, radius: float, points: int = 5, waist: float = PENTAGRAM_WAIST, turn: float = 0
) -> list[Point]:
    return [
        around(centre, radius * (waist if corner % 2 else 1), turn + 180 * corner / points)
        for corner in range(2 * points)
    ]
