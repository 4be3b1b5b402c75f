"""A xiangqi board of any size, and its pieces."""

from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.colour import vary
from vlmbias.drawing.lattice import Axis, Lattice, place, table
from vlmbias.drawing.scene import Element, Layer

CHARACTERS = dict(zip("KAEHRCPkaehrcp", "帥仕相傌俥炮兵將士象馬車砲卒", strict=True))
"""General, advisor, elephant, horse, chariot, cannon and soldier. Upper case is red."""

_BORDER = 0.15
_LINE_WIDTH = 3.6
_WOODS = ("#ecc77e", "#e6b872", "#efd28c", "#e2b97c")


def board(
    rng: Random, columns: int, rows: int, counted: Axis | None = None
) -> tuple[Lattice, list[Layer]]:
    """It has no border line, which could be counted as one more."""
    wood, ink = vary(rng.choice(_WOODS), rng), vary("#40260f", rng)
    points = place(rng, columns, rows, _BORDER)
    return points, [
        table(rng),
        points.slab(_BORDER, fill=wood, rx=14),
        *points.ruling(counted, stroke=ink, stroke_width=_LINE_WIDTH),
        _river(points, wood, ink),
        _palaces(points, ink),
    ]


def palace_column(points: Lattice) -> int:
    return points.columns // 2


def _river(points: Lattice, wood: str, ink: str) -> str:
    """Painted over the vertical lines, so that each stays one line without the background."""
    bank = points.rows // 2 - 1
    inset = _LINE_WIDTH / 2 / points.step
    wide = points.columns - 1
    water = points.box(0.75, bank + 0.5 + inset, wide - 0.5, 1 - 2 * inset, fill=wood)
    places = (wide / 4 - 0.4, wide / 4 + 0.4, wide * 3 / 4 - 0.4, wide * 3 / 4 + 0.4)
    name = (
        svg.text(*points.centre(column, bank + 0.5), character, 0.54 * points.step, svg.XIANGQI)
        for column, character in zip(places, "楚河漢界", strict=True)
    )
    return water + svg.group(*name, fill=ink)


def _palaces(points: Lattice, ink: str) -> str:
    middle = palace_column(points)
    diagonals = (
        svg.line(points.centre(middle - side, top), points.centre(middle + side, top + 2))
        for top in (0, points.rows - 3)
        for side in (-1, 1)
    )
    return svg.group(*diagonals, stroke=ink, stroke_width=0.75 * _LINE_WIDTH)


def piece(letter: str, x: float, y: float, step: float) -> Element:
    ink = "#c4161c" if letter.isupper() else "#161616"
    disc = svg.circle(x, y, 0.44 * step, fill="#fffaf0", stroke=ink, stroke_width=0.035 * step)
    character = svg.text(x, y, CHARACTERS[letter], 0.58 * step, svg.XIANGQI, fill=ink)
    return Element(disc + character, x, y)
