"""What covers a shape: stripes, spots, hair, and the shading that makes it round."""

import math
from collections.abc import Iterator, Sequence
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.animals import curves
from vlmbias.drawing.animals.species import Spots, Stripes
from vlmbias.drawing.svg import Point

SHADOW = "#1c0f08"
_LIGHT = "#fffaf0"
_STRIPE_TAPER = (0.75, 1, 1, 0.75, 0.08)
_SHADING_STEPS = 5


def stripes(pattern: Stripes, rng: Random) -> str:
    bands = (_stripe(pattern, index / (pattern.count - 1), rng) for index in range(pattern.count))
    return svg.path(curves.path_data(bands), fill=pattern.fill)


def _stripe(pattern: Stripes, share: float, rng: Random) -> list[Point]:
    start, end = curves.along(pattern.start, share), curves.along(pattern.end, share)
    dx, dy = end[0] - start[0], end[1] - start[1]
    length, reach = math.hypot(dx, dy), rng.uniform(0.85, 1.05)
    knots = []
    for index, taper in enumerate(_STRIPE_TAPER):
        t = reach * index / (len(_STRIPE_TAPER) - 1)
        aside = pattern.bow * 4 * t * (1 - t) / length + rng.uniform(-0.017, 0.017)
        radius = pattern.width / 2 * taper * rng.uniform(0.7, 1.25)
        knots.append((start[0] + dx * t + dy * aside, start[1] + dy * t - dx * aside, radius))
    return curves.tube(knots, steps=3)


def _scatter(outline: Sequence[Point], spacing: float, rng: Random) -> Iterator[Point]:
    """Evenly but irregularly spread points inside the outline."""
    _, top, _, bottom = curves.bounds(outline)
    edges = list(zip(outline, [*outline[1:], outline[0]], strict=True))
    for row in range(int((bottom - top) / spacing) + 1):
        y = top + (row + 0.5) * spacing
        crossings = sorted(
            ax + (bx - ax) * (y - ay) / (by - ay)
            for (ax, ay), (bx, by) in edges
            if (ay < y) != (by < y)
        )
        for entry, leave in zip(crossings[::2], crossings[1::2], strict=True):
            x = entry + spacing * rng.random()
            while x < leave:
                yield x, y + spacing * rng.uniform(-0.4, 0.4)
                x += spacing * rng.uniform(0.8, 1.4)


def spots(pattern: Spots, outline: Sequence[Point], rng: Random) -> list[list[Point]]:
    blots = []
    for x, y in _scatter(outline, pattern.spacing, rng):
        size = pattern.radius * rng.uniform(0.6, 1.2)
        blots.append(curves.oval(x, y, size, size * rng.uniform(0.8, 1.25), corners=9))
    return blots


def grain(outline: Sequence[Point], length: float, degrees: float, rng: Random) -> str:
    """Slivers of light and dark, which read as hair or feathers."""
    slivers = []
    for x, y in _scatter(outline, 8 + length / 5, rng):
        angle = math.radians(degrees + rng.uniform(-13, 13))
        reach = length * rng.uniform(0.3, 0.7)
        dx, dy, width = math.cos(angle), math.sin(angle), 1.2 + length / 16
        middle = (x + dy * width, y - dx * width)
        slivers.append([(x - dx * reach, y - dy * reach), middle, (x + dx * reach, y + dy * reach)])
    dark = svg.path(curves.path_data(slivers[::2]), fill=SHADOW, fill_opacity=0.13)
    return dark + svg.path(curves.path_data(slivers[1::2]), fill=_LIGHT, fill_opacity=0.13)


def _rim(edge: Sequence[Point], outline: Sequence[Point], dx: float, dy: float) -> str:
    """What a shifted copy leaves uncovered. Stacked, these stand in for a blur, which is slow."""
    return svg.path(curves.path_data([edge, [(x + dx, y + dy) for x, y in outline]]))


def shading(edge: Sequence[Point], outline: Sequence[Point], depth: float) -> str:
    """Light from above and behind. To be clipped to `edge`, the outline with its tufts."""
    reaches = [depth * (step / _SHADING_STEPS) ** 1.4 for step in range(1, _SHADING_STEPS + 1)]
    dark = (_rim(edge, outline, -0.4 * reach, -reach) for reach in reaches)
    light = (_rim(outline, outline, 0.2 * reach, 0.5 * reach) for reach in reaches[1::3])
    return svg.group(
        svg.group(*dark, fill=SHADOW, fill_opacity=0.08),
        svg.group(*light, fill=_LIGHT, fill_opacity=0.07),
        fill_rule="evenodd",
        shape_rendering="crispEdges",
    )
