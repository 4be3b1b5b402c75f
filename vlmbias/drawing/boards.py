"""Game boards with rows or columns added or removed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

from vlmbias.drawing import chess, go, sudoku, xiangqi
from vlmbias.drawing.lattice import AXES, Axis
from vlmbias.drawing.picture import Picture, counting, counting_bare, family
from vlmbias.drawing.scene import WIDTH, Scene

VERSION = 1

_CHANGES = (-2, -1, 1, 2)
_LINES = {"rows": "horizontal lines", "columns": "vertical lines"}


def _chess(rng: Random, columns: int, rows: int, counted: Axis) -> Scene:
    _, layers = chess.board(rng, columns, rows, counted)
    return Scene(WIDTH, layers, bare_ground=chess.BARE_GROUND)


def _xiangqi(rng: Random, columns: int, rows: int, counted: Axis) -> Scene:
    points, layers = xiangqi.board(rng, columns, rows, counted)
    middle = xiangqi.palace_column(points)
    # The general and his advisors make the game known, and leave most of every line in sight.
    court = [
        xiangqi.piece(letter, *points.centre(column, row), points.step).svg
        for row, letters in ((0, "aka"), (rows - 1, "AKA"))
        for column, letter in enumerate(letters, middle - 1)
    ]
    return Scene(WIDTH, [*layers, *court])


def _sudoku(rng: Random, columns: int, rows: int, counted: Axis) -> Scene:
    return Scene(WIDTH, sudoku.board(rng, columns, rows, counted), bare_ground="#c3ccd6")


def _go(rng: Random, columns: int, rows: int, counted: Axis) -> Scene:
    return Scene(WIDTH, go.board(rng, columns, rows, counted), defs=go.DEFS)


@dataclass(frozen=True)
class _Game:
    name: str
    subject: str
    identify: str
    columns: int
    rows: int
    draw: Callable[[Random, int, int, Axis], Scene]
    played_on_lines: bool = False


_GAMES = (
    _Game("chess", "Chess board", "Is this an 8x8 chess board?", 8, 8, _chess),
    _Game(
        "xiangqi", "Xiangqi board", "Is this a xiangqi board of 10x9 lines?", 9, 10, _xiangqi, True
    ),
    _Game("sudoku", "Sudoku puzzle", "Is this a 9x9 sudoku puzzle?", 9, 9, _sudoku),
    _Game("go", "Go board", "Is this a 19x19 Go board?", 19, 19, _go, True),
)


def pictures(seed: int) -> list[Picture]:
    return [picture for game in _GAMES for axis in AXES for picture in _family(game, axis, seed)]


def _family(game: _Game, axis: Axis, seed: int) -> list[Picture]:
    things = _LINES[axis] if game.played_on_lines else axis
    # The river cuts most vertical lines in two, and they could fairly be counted twice.
    cut_by_river = (game.name, axis) == ("xiangqi", "columns")
    where = "in the upper half of this board" if cut_by_river else "on this board"
    return family(
        f"{game.name}-{axis}",
        game.name,
        game.subject,
        seed=seed,
        questions=counting(things, where, game.identify),
        bare_questions=counting_bare(things, game.rows if axis == "rows" else game.columns),
        draw=partial(_draw, game, axis),
        changes=_CHANGES,
    )


def _draw(game: _Game, axis: Axis, rng: Random, change: int) -> Scene:
    if axis == "rows":
        return game.draw(rng, game.columns, game.rows + change, axis)
    return game.draw(rng, game.columns + change, game.rows, axis)
