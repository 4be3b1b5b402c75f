"""A chess board of any size."""

from random import Random

from vlmbias.drawing.colour import mix, vary
from vlmbias.drawing.lattice import Axis, Lattice, place, table
from vlmbias.drawing.scene import Layer

BARE_GROUND = "#8fa3b8"
"""Unlike either kind of square and either side's pieces."""

_FRAME = 0.2
_SQUARES = (
    ("#f0d9b5", "#b58863"),
    ("#fbcf9f", "#cf8b4a"),
    ("#e9e7c4", "#769656"),
    ("#ead7b0", "#b0744f"),
)


def board(rng: Random, columns: int, rows: int, counted: Axis) -> tuple[Lattice, list[Layer]]:
    """Plain bands along `counted`, which are the elements, chequered by the squares over them."""
    light, dark = (vary(colour, rng, 6) for colour in rng.choice(_SQUARES))
    cells = place(rng, columns, rows, _FRAME)
    chequering = (
        cells.box(column, row, 1, 1, fill=dark if (column + row) % 2 else light)
        for row in range(rows)
        for column in range(columns)
        if (column if counted == "rows" else row) % 2
    )
    frame = cells.slab(_FRAME, fill=mix(dark, "#3a2414", 0.55), rx=6)
    return cells, [table(rng), frame, *cells.bands(counted, (light, dark)), "".join(chequering)]
