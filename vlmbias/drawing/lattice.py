"""Square cells placed on a square canvas: the geometry under every board and grid."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from vlmbias.drawing import svg
from vlmbias.drawing.colour import vary
from vlmbias.drawing.scene import WIDTH, Element, Layer

Cell = tuple[int, int]
"""Column and row, from the top left."""

Axis = Literal["rows", "columns"]
AXES: tuple[Axis, Axis] = ("rows", "columns")

TABLES = ("#f4f4f1", "#e3e8ec", "#dfe6dc", "#ebe6ee")


@dataclass(frozen=True)
class Lattice:
    left: float
    top: float
    step: float
    columns: int
    rows: int

    def centre(self, column: float, row: float) -> svg.Point:
        return self.left + (column + 0.5) * self.step, self.top + (row + 0.5) * self.step

    def box(self, column: float, row: float, wide: float, high: float, **style: svg.Value) -> str:
        """A rectangle measured in cells, from the top left corner of a cell."""
        x, y = self.left + column * self.step, self.top + row * self.step
        return svg.rect(x, y, wide * self.step, high * self.step, **style)

    def slab(self, border: float, **style: svg.Value) -> str:
        """All the cells, and `border` cells more on each side."""
        wide, high = self.columns + 2 * border, self.rows + 2 * border
        return self.box(-border, -border, wide, high, **style)

    def bands(self, axis: Axis, fills: tuple[str, str], **style: svg.Value) -> list[Layer]:
        """The rows or the columns as elements, in alternating fills."""
        horizontal = axis == "rows"
        bands: list[Layer] = []
        for index in range(self.rows if horizontal else self.columns):
            column, row = (0, index) if horizontal else (index, 0)
            wide, high = (self.columns, 1) if horizontal else (1, self.rows)
            band = self.box(column, row, wide, high, fill=fills[index % 2], **style)
            bands.append(Element(band, *self.centre(column, row)))
        return bands

    def borders(self, every: int = 1, origin: Cell = (0, 0), **style: svg.Value) -> str:
        """The outline, and the lines between blocks of `every` cells, one of them at `origin`."""
        right, bottom = self.columns - 0.5, self.rows - 0.5
        upright = (
            svg.line(self.centre(column - 0.5, -0.5), self.centre(column - 0.5, bottom))
            for column in range(origin[0] % every or every, self.columns, every)
        )
        level = (
            svg.line(self.centre(-0.5, row - 0.5), self.centre(right, row - 0.5))
            for row in range(origin[1] % every or every, self.rows, every)
        )
        return svg.group(self.slab(0, fill="none"), *upright, *level, **style)

    def _lines(self, axis: Axis, **style: svg.Value) -> list[Element]:
        """Lines through the cells' centres, for games that are played on the crossings."""
        horizontal = axis == "rows"
        lines = []
        for index in range(self.rows if horizontal else self.columns):
            if horizontal:
                stops = [self.centre(along, index) for along in (0, 0.7, self.columns - 1)]
            else:
                stops = [self.centre(index, along) for along in (0, 0.7, self.rows - 1)]
            start, between_crossings, end = stops
            line = svg.line(start, end, stroke_linecap="square", **style)
            lines.append(Element(line, *between_crossings))
        return lines

    def ruling(self, counted: Axis | None, **style: svg.Value) -> list[Layer]:
        """Lines both ways, of which those along `counted` are elements."""
        return [
            line if axis == counted else line.svg
            for axis in AXES
            for line in self._lines(axis, **style)
        ]


def place(rng: Random, columns: int, rows: int, border: float) -> Lattice:
    """Nearly fill the canvas, a little off centre, with room for `border` cells all round."""
    step = WIDTH * rng.uniform(0.93, 0.965) / (max(columns, rows) + 2 * border)
    left = (WIDTH - columns * step) / 2 + rng.uniform(-9, 9)
    top = (WIDTH - rows * step) / 2 + rng.uniform(-9, 9)
    return Lattice(left, top, step, columns, rows)


def table(rng: Random) -> str:
    """What a board lies on."""
    return svg.rect(0, 0, WIDTH, WIDTH, fill=vary(rng.choice(TABLES), rng, 5))
