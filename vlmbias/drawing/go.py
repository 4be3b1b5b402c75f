"""A Go board of any size, early in a game."""

from itertools import product
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.colour import vary
from vlmbias.drawing.lattice import Axis, Cell, Lattice, place, table
from vlmbias.drawing.scene import Layer

DEFS = "".join(
    svg.gradient(name, stops, "radial", cx=0.36, cy=0.32, r=0.7)
    for name, stops in (
        ("black-stone", ((0, "#5a5a5e"), (0.6, "#19191b"), (1, "#060606"))),
        ("white-stone", ((0, "#ffffff"), (0.6, "#f3f3ef"), (1, "#cfcfc8"))),
    )
)

_BORDER = 0.4
_WOODS = ("#dcb35c", "#e3bb6d", "#d9a957", "#e6c27c")
_CORNER_POINTS = tuple(product(range(2, 6), repeat=2))


def board(rng: Random, columns: int, rows: int, counted: Axis) -> list[Layer]:
    wood, ink = vary(rng.choice(_WOODS), rng), vary("#2c1e0e", rng)
    points = place(rng, columns, rows, _BORDER)
    stars = (
        svg.circle(*points.centre(*point), 0.14 * points.step)
        for point in product(_star_lines(columns), _star_lines(rows))
    )
    return [
        table(rng),
        points.slab(_BORDER, fill=wood, rx=8),
        *points.ruling(counted, stroke=ink, stroke_width=3),
        svg.group(*stars, fill=ink),
        _stones(rng, points),
    ]


def _star_lines(lines: int) -> tuple[int, int, int]:
    return 3, lines // 2, lines - 4


def _stones(rng: Random, points: Lattice) -> str:
    """A few in each corner, clear of the outer lines, so that every line shows at both ends."""
    played: list[Cell] = [
        (points.columns - 1 - x if right else x, points.rows - 1 - y if low else y)
        for right, low in product((False, True), repeat=2)
        for x, y in rng.sample(_CORNER_POINTS, rng.randint(2, 5))
    ]
    fills = ("url(#black-stone)", "url(#white-stone)")
    return "".join(
        svg.circle(*points.centre(*point), 0.47 * points.step, fill=fills[move % 2])
        for move, point in enumerate(played)
    )
