"""A sudoku puzzle with rows or columns added to, or cut from, one side."""

from itertools import product
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.colour import vary
from vlmbias.drawing.lattice import Axis, Cell, place, table
from vlmbias.drawing.scene import Layer

_SIZE = 9
_BLOCK = 3
_THIN, _THICK = 2.8, 8
_GIVEN_SHARE = 0.4
_PAPERS = ("#fdfdfd", "#fcf8ec", "#f7fafd")


def board(rng: Random, columns: int, rows: int, counted: Axis) -> list[Layer]:
    paper, ink = vary(rng.choice(_PAPERS), rng, 2), vary("#191b22", rng)
    cells = place(rng, columns, rows, 0.1)
    ground = table(rng)
    # Where the familiar nine by nine starts, so that the change is at the start or at the end.
    origin = (columns - _SIZE, rows - _SIZE) if rng.random() < 0.5 else (0, 0)
    digits = (
        svg.text(*cells.centre(*cell), str(digit), 0.56 * cells.step)
        for cell, digit in givens(rng, columns, rows, origin).items()
    )
    return [
        ground,
        *cells.bands(counted, (paper, paper), stroke=ink, stroke_width=_THIN),
        cells.borders(stroke=ink, stroke_width=_THIN),
        cells.borders(_BLOCK, origin, stroke=ink, stroke_width=_THICK),
        svg.group(*digits, fill=ink),
    ]


def givens(rng: Random, columns: int, rows: int, origin: Cell) -> dict[Cell, int]:
    """Part of a solved puzzle, and beyond it digits that repeat in no row, column or block."""
    puzzle = _puzzle(rng)
    shown = [(x - origin[0], y - origin[1]) for x, y in product(range(columns), range(rows))]
    for cell in shown:
        if not all(0 <= index < _SIZE for index in cell) and rng.random() < _GIVEN_SHARE:
            taken = [digit for other, digit in puzzle.items() if _are_peers(cell, other)]
            if free := [digit for digit in range(1, _SIZE + 1) if digit not in taken]:
                puzzle[cell] = rng.choice(free)
    return {(x + origin[0], y + origin[1]): puzzle[x, y] for x, y in shown if (x, y) in puzzle}


def _puzzle(rng: Random) -> dict[Cell, int]:
    digits = rng.sample(range(1, _SIZE + 1), _SIZE)
    columns, rows = _shuffled_within_blocks(rng), _shuffled_within_blocks(rng)
    return {
        (x, y): digits[(columns[x] + rows[y] * _BLOCK + rows[y] // _BLOCK) % _SIZE]
        for y in range(_SIZE)
        for x in rng.sample(range(_SIZE), rng.randint(3, 4))
    }


def _shuffled_within_blocks(rng: Random) -> list[int]:
    three = range(_BLOCK)
    return [_BLOCK * block + index for block in three for index in rng.sample(three, _BLOCK)]


def _are_peers(cell: Cell, other: Cell) -> bool:
    pairs = list(zip(cell, other, strict=True))
    return any(a == b for a, b in pairs) or all(a // _BLOCK == b // _BLOCK for a, b in pairs)
