"""Outlines from corners, shading, and the step from a subject's own units to the scene's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from vlmbias.drawing import svg
from vlmbias.drawing.colour import mix
from vlmbias.drawing.scene import Element
from vlmbias.drawing.svg import Point

HEIGHT = 750

Corner = tuple[float, float, float]
"""x, y, and how far along each edge its rounding starts."""


@lru_cache(maxsize=256)
def rounded(*corners: Corner) -> str:
    """A closed outline. Where two roundings would overlap they meet, in one smooth curve."""
    turns = (
        f"{_toward(corner, corners[index - 1])} Q{svg.coordinates([corner[:2]])} "
        + _toward(corner, corners[(index + 1) % len(corners)])
        for index, corner in enumerate(corners)
    )
    return f"M{' L'.join(turns)} Z"


def _toward(corner: Corner, other: Corner) -> str:
    x, y, reach = corner
    share = reach / max(math.dist((x, y), other[:2]), reach + other[2])
    return svg.coordinates([(x + (other[0] - x) * share, y + (other[1] - y) * share)])


def symmetric(*right_half: Corner) -> str:
    return rounded(*right_half, *((-x, y, reach) for x, y, reach in reversed(right_half) if x))


def both_sides(*right: str) -> str:
    return svg.group(*right) + svg.group(*right, transform="scale(-1 1)")


def stroke(outline: str, colour: str, width: float, **style: svg.Value) -> str:
    return svg.path(
        outline,
        fill="none",
        stroke=colour,
        stroke_width=width,
        stroke_linecap="round",
        stroke_linejoin="round",
        **style,
    )


def lighter(colour: str, share: float) -> str:
    return mix(colour, "#ffffff", share)


def darker(colour: str, share: float) -> str:
    return mix(colour, "#000000", share)


def downward(name: str, *stops: tuple[float, str]) -> str:
    return svg.gradient(name, stops, x2=0, y2=1)


SHADOW = svg.gradient("shadow", [(0, "#000000d0"), (0.7, "#00000090"), (1, "#00000000")], "radial")


@dataclass(frozen=True)
class Placement:
    x: float
    y: float
    scale: float
    tilt: float = 0
    """In degrees, clockwise."""
    mirrored: bool = False

    def place(self, *markup: str) -> str:
        move = f"translate({svg.coordinates([(self.x, self.y)])}) rotate({svg.number(self.tilt)})"
        return svg.group(*markup, transform=f"{move} scale({self._across:.4f} {self.scale:.4f})")

    def point(self, x: float, y: float) -> Point:
        x, y = x * self._across, y * self.scale
        cos, sin = math.cos(math.radians(self.tilt)), math.sin(math.radians(self.tilt))
        return self.x + x * cos - y * sin, self.y + x * sin + y * cos

    def elements(self, elements: Sequence[Element]) -> list[Element]:
        return [Element(self.place(each.svg), *self.point(each.x, each.y)) for each in elements]

    @property
    def _across(self) -> float:
        return -self.scale if self.mirrored else self.scale
