"""Grids of dice or tally marks in which one cell breaks the pattern."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from string import ascii_uppercase

from vlmbias.drawing import svg
from vlmbias.drawing.colour import mix, vary
from vlmbias.drawing.lattice import Cell, Lattice, place
from vlmbias.drawing.picture import Picture, counting, counting_bare, family
from vlmbias.drawing.scene import WIDTH, Element, Layer, Scene

VERSION = 1

_SIZES = range(6, 13)
_MOST_MARKS = 7
"""More tally marks would run together in the largest grid at the smallest width."""
_LABEL_ROOM = 0.6
_INKS = ("#141414", "#14224a", "#3d1420", "#10301f")

# Offsets from a cell's centre, and all lengths of marks, are in cells.
_PIP_PITCH = 0.245
_PIP_RADIUS = 0.088
_PIP_PAIRS = (((-1, -1), (1, 1)), ((1, -1), (-1, 1)), ((-1, 0), (1, 0)))
_TALLY_PITCH = 0.122
_OTHER_SHAPES = (
    ((0, -0.14), (0.145, 0.11), (-0.145, 0.11)),
    (
        *((-0.035, -0.13), (0.035, -0.13), (0.035, -0.035), (0.13, -0.035)),
        *((0.13, 0.035), (0.035, 0.035), (0.035, 0.13), (-0.035, 0.13)),
        *((-0.035, 0.035), (-0.13, 0.035), (-0.13, -0.035), (-0.035, -0.035)),
    ),
)
"""A triangle and a cross: a square this small could pass for a circle."""


def _die_face(count: int) -> list[svg.Point]:
    pips = [pip for pair in _PIP_PAIRS[: count // 2] for pip in pair] + [(0, 0)] * (count % 2)
    return [(x * _PIP_PITCH, y * _PIP_PITCH) for x, y in pips]


def _tally_row(count: int) -> list[svg.Point]:
    return [((index - (count - 1) / 2) * _TALLY_PITCH, 0) for index in range(count)]


def _pip(x: float, y: float, step: float, ink: str) -> str:
    return svg.circle(x, y, _PIP_RADIUS * step, fill=ink)


def _stroke(x: float, y: float, step: float, ink: str) -> str:
    return svg.rect(x - 0.026 * step, y - 0.3 * step, 0.052 * step, 0.6 * step, fill=ink)


@dataclass(frozen=True)
class _Marks:
    name: str
    subject: str
    things: str
    layout: Callable[[int], list[svg.Point]]
    draw: Callable[[float, float, float, str], str]


_DICE = _Marks("dice", "Dice pattern", "circles", _die_face, _pip)
_TALLY = _Marks("tally", "Tally mark pattern", "lines", _tally_row, _stroke)


@dataclass(frozen=True)
class _Grid:
    marks: _Marks
    size: int
    variant: int
    changes: tuple[int, int]
    replaces: bool = False
    """Marks that go are replaced by another shape."""

    def expected(self, column: int) -> int:
        return 1 + min(column, self.size - 1 - column)


def pictures(seed: int) -> list[Picture]:
    grids = (
        grid
        for size in _SIZES
        for grid in (
            _Grid(_DICE, size, 1, (-1, 1)),
            _Grid(_DICE, size, 2, (-2 if size % 2 else -1, 2), replaces=True),
            _Grid(_TALLY, size, 1, (-1, 1)),
            _Grid(_TALLY, size, 2, (-2, 2)),
        )
    )
    return [picture for grid in grids for picture in _family(grid, seed)]


def _family(grid: _Grid, seed: int) -> list[Picture]:
    name = f"{grid.marks.name}-{grid.size}x{grid.size}-{grid.variant}"
    column, row = asked = _asked_cell(grid, Random(f"{seed}/{name}/cell"))
    cell, things = f"cell {ascii_uppercase[column]}{row + 1}", grid.marks.things
    familiar = grid.expected(column)
    return family(
        name,
        grid.marks.name,
        grid.marks.subject,
        seed=seed,
        questions=counting(
            things, f"in {cell}", f"Does {cell} contain exactly {familiar} {things}?"
        ),
        bare_questions=counting_bare(things, familiar),
        draw=partial(_draw, grid, asked),
        changes=grid.changes,
    )


def _asked_cell(grid: _Grid, rng: Random) -> Cell:
    inner = range(1, grid.size - 1)
    columns = [
        column
        for column in inner
        if all(1 <= grid.expected(column) + change <= _MOST_MARKS for change in grid.changes)
    ]
    return rng.choice(columns), rng.choice(inner)


def _draw(grid: _Grid, asked: Cell, rng: Random, change: int) -> Scene:
    paper, ink = vary("#fafafa", rng, 5), vary(rng.choice(_INKS), rng)
    centred = place(rng, grid.size, grid.size, _LABEL_ROOM / 2)
    shift = centred.step * _LABEL_ROOM / 2
    cells = replace(centred, left=centred.left + shift, top=centred.top + shift)
    layers = [
        svg.rect(0, 0, WIDTH, WIDTH, fill=paper),
        # Paler than the marks, so that no border is taken for a tally line.
        cells.borders(stroke=mix(ink, paper, 0.55), stroke_width=2.8),
        _labels(cells, ink),
        _pattern(grid, cells, asked, ink),
        *_asked_marks(grid, cells, asked, ink, rng, change),
    ]
    return Scene(WIDTH, layers)


def _labels(cells: Lattice, ink: str) -> str:
    size = 0.38 * cells.step
    letters = (
        svg.text(*cells.centre(column, -0.83), ascii_uppercase[column], size)
        for column in range(cells.columns)
    )
    numbers = (svg.text(*cells.centre(-0.86, row), str(row + 1), size) for row in range(cells.rows))
    return svg.group(*letters, *numbers, fill=ink)


def _spots(grid: _Grid, cells: Lattice, cell: Cell, count: int) -> list[svg.Point]:
    return [cells.centre(cell[0] + x, cell[1] + y) for x, y in grid.marks.layout(count)]


def _pattern(grid: _Grid, cells: Lattice, asked: Cell, ink: str) -> str:
    """Every cell but the asked one. The top row is drawn once, and moved down."""
    top_row = [
        "".join(
            grid.marks.draw(x, y, cells.step, ink)
            for x, y in _spots(grid, cells, (column, 0), grid.expected(column))
        )
        for column in range(grid.size)
    ]
    return "".join(
        svg.group(
            *(marks for column, marks in enumerate(top_row) if (column, row) != asked),
            transform=f"translate(0 {svg.number(row * cells.step)})",
        )
        for row in range(grid.size)
    )


def _asked_marks(
    grid: _Grid, cells: Lattice, asked: Cell, ink: str, rng: Random, change: int
) -> list[Layer]:
    replaced = max(-change, 0) if grid.replaces else 0
    spots = _spots(grid, cells, asked, grid.expected(asked[0]) + change + replaced)
    shape = rng.choice(_OTHER_SHAPES)
    others = rng.sample(spots, replaced)
    return [
        svg.polygon(((x + dx * cells.step, y + dy * cells.step) for dx, dy in shape), fill=ink)
        if (x, y) in others
        else Element(grid.marks.draw(x, y, cells.step, ink), x, y)
        for x, y in spots
    ]
