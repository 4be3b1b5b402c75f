"""The form of one leg, upright, crossing the belly at x = 0. A stance slants and places it."""

from bisect import bisect
from dataclasses import dataclass
from functools import cache
from typing import Literal

from vlmbias.drawing.animals import curves
from vlmbias.drawing.animals.species import GROUND, Build, Legs, builds
from vlmbias.drawing.svg import Point

End = Literal["hind", "fore"]

THIGH = 120
"""How far a leg reaches up into the body."""
LEVELS = 24
TOES = ((46, 5), (36, 15), (36, -8), (-16, 3))
"""A bird's toe tips, from its ankle."""
_TOE_LEVELS = 3
_JOINT_LEVEL = 0.42


@dataclass(frozen=True)
class Leg:
    kind: Legs
    end: End
    bend: float
    """How far the middle joint is pushed forward."""
    far: bool

    @property
    def build(self) -> Build:
        return builds()[self.kind.build]

    def height(self, level: float) -> float:
        """Level -1 is the top of the thigh, 0 the belly and 1 the ground."""
        return self.kind.belly + level * (GROUND - self.kind.belly if level > 0 else THIGH)


@dataclass(frozen=True)
class Profile:
    """A leg's back and front edges, at rising values of y."""

    heights: list[float]
    edges: list[Point]

    def at(self, y: float) -> Point:
        below = min(max(bisect(self.heights, y), 1), len(self.heights) - 1)
        upper, lower = self.heights[below - 1 : below + 1]
        return curves.along(self.edges[below - 1 : below + 1], (y - upper) / (lower - upper))

    def across(self, y: float, share: float) -> Point:
        """The point `share` of the way from the back edge to the front."""
        back, front = self.at(y)
        return back + (front - back) * share, y

    def between(self, top: float, bottom: float) -> list[float]:
        return [top, *(y for y in self.heights if top < y < bottom), bottom]

    def outline(self, top: float, bottom: float, inset: float = 0) -> list[Point]:
        rows = [(y, *self.at(y)) for y in self.between(top, bottom)]
        back_edge = [(back + inset, y) for y, back, _ in rows]
        return back_edge + [(front - inset, y) for y, _, front in reversed(rows)]


@cache
def profile(leg: Leg) -> Profile:
    knots = (leg.end == "fore" and leg.build.fore) or leg.build.hind
    girth, heights, edges = leg.kind.girth, [], []
    for level, centre, radius in curves.smooth(knots, steps=3):
        x = centre * girth + leg.bend * max(0, 1 - abs(level / _JOINT_LEVEL - 1))
        heights.append(leg.height(level))
        edges.append((x - radius * girth, x + radius * girth))
    return Profile(heights, edges)


@cache
def extents(leg: Leg) -> list[Point]:
    """The room that the leg takes at each step from the belly to the ground, toes included."""
    form = profile(leg)
    room = [form.at(leg.height(step / LEVELS)) for step in range(LEVELS + 1)]
    if leg.build.foot == "toes":
        ankle, reaches = sum(room[-1]) / 2, [reach for reach, _ in TOES]
        room[-_TOE_LEVELS:] = [(ankle + min(reaches), ankle + max(reaches))] * _TOE_LEVELS
    return room
