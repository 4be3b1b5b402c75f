"""Smooth curves as runs of points."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.svg import Point

Row = tuple[float, ...]
Box = tuple[float, float, float, float]


def _catmull_rom(a: float, b: float, c: float, d: float, t: float) -> float:
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2


def smooth(knots: Sequence[Row], *, closed: bool = False, steps: int = 5) -> list[Row]:
    """A curve through the knots, in any number of dimensions."""
    padded = [knots[-1], *knots, *knots[:2]] if closed else [knots[0], *knots, knots[-1]]
    rows = [
        tuple(_catmull_rom(a, b, c, d, step / steps) for a, b, c, d in zip(*four, strict=True))
        for four in zip(padded, padded[1:], padded[2:], padded[3:], strict=False)
        if four[1] != four[2]
        for step in range(steps)
    ]
    return rows if closed else [*rows, knots[-1]]


def loop(knots: Sequence[Point]) -> list[Point]:
    return [(x, y) for x, y in smooth(knots, closed=True)]


def along(knots: Sequence[Point], share: float) -> Point:
    """The point `share` of the way through the knots."""
    index = min(int(share * (len(knots) - 1)), len(knots) - 2)
    rest = share * (len(knots) - 1) - index
    (x, y), (next_x, next_y) = knots[index : index + 2]
    return x + (next_x - x) * rest, y + (next_y - y) * rest


def tube(knots: Sequence[Row], steps: int = 5) -> list[Point]:
    """The outline of a line of changing radius, from (x, y, radius) knots."""
    spine = smooth(knots, steps=steps)
    left, right = [], []
    for before, (x, y, radius), after in zip(
        [spine[0], *spine[:-1]], spine, [*spine[1:], spine[-1]], strict=True
    ):
        dx, dy = after[0] - before[0], after[1] - before[1]
        scale = radius / (math.hypot(dx, dy) or 1)
        left.append((x + dy * scale, y - dx * scale))
        right.append((x - dy * scale, y + dx * scale))
    return left + right[::-1]


def oval(x: float, y: float, rx: float, ry: float, corners: int = 28) -> list[Point]:
    angles = (math.tau * corner / corners for corner in range(corners))
    return [(x + rx * math.cos(angle), y + ry * math.sin(angle)) for angle in angles]


def shaggy(outline: Sequence[Point], length: float, rng: Random) -> list[Point]:
    """The outline with tufts that hang down and back."""
    tufted = []
    for edge in pairwise([*outline, outline[0]]):
        tufts = max(1, round(math.dist(*edge) / 7))
        for tuft in range(tufts):
            x, y = along(edge, tuft / tufts)
            reach = length * rng.uniform(0.2, 1)
            tufted += [
                (x, y),
                (x + reach * rng.uniform(-0.9, 0.3), y + reach * rng.uniform(-0.3, 1)),
            ]
    return tufted


def bounds(outline: Sequence[Point]) -> Box:
    xs, ys = zip(*outline, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def path_data(outlines: Iterable[Sequence[Point]]) -> str:
    return "".join(f"M{svg.coordinates(outline)}Z" for outline in outlines)
