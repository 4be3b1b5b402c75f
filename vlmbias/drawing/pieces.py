"""Starting positions of chess and xiangqi, with pieces removed, added or replaced."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from vlmbias.drawing import chess, chessmen, xiangqi
from vlmbias.drawing.lattice import Cell, Lattice
from vlmbias.drawing.picture import Picture, counting, counting_bare, family
from vlmbias.drawing.scene import WIDTH, Element, Layer, Scene

VERSION = 1

Position = dict[Cell, str]
"""Pieces by letter. Upper case is the side at the bottom."""

_CHANGES = (-2, -1, 1, 2)
_PAWN_CHANGES = (-1, 1)
_TOTAL_VARIANTS = (1, 2, 3)
_KING, _PAWN = "k", "p"


@dataclass(frozen=True)
class _Game:
    name: str
    start: str
    """Rows from the top, with a dot for an empty place."""
    open_rows: tuple[int, ...]
    """Where an added piece may stand."""
    kinds: dict[str, str]
    """The kinds that are asked about, by letter."""
    board: Callable[[Random, int, int], tuple[Lattice, list[Layer]]]
    piece: Callable[[str, float, float, float], Element]

    @property
    def rows(self) -> list[str]:
        return self.start.split()

    @property
    def position(self) -> Position:
        return {
            (column, row): letter
            for row, letters in enumerate(self.rows)
            for column, letter in enumerate(letters)
            if letter != "."
        }


def _xiangqi_kind(name: str, letter: str) -> str:
    """English names of these pieces vary, so the characters say which are meant."""
    return f"{name} ({xiangqi.CHARACTERS[letter.upper()]} or {xiangqi.CHARACTERS[letter]})"


_GAMES = (
    _Game(
        "chess",
        "rnbqkbnr pppppppp ........ ........ ........ ........ PPPPPPPP RNBQKBNR",
        (2, 3, 4, 5),
        {"n": "knights", "b": "bishops", "r": "rooks", "p": "pawns"},
        partial(chess.board, counted="rows"),
        chessmen.piece,
    ),
    _Game(
        "xiangqi",
        "rheakaehr ......... .c.....c. p.p.p.p.p ........."
        " ......... P.P.P.P.P .C.....C. ......... RHEAKAEHR",
        (1, 2, 3, 6, 7, 8),
        {
            letter: _xiangqi_kind(name, letter)
            for letter, name in zip(
                "hrcp", ("horses", "chariots", "cannons", "soldiers"), strict=True
            )
        },
        xiangqi.board,
        xiangqi.piece,
    ),
)


def pictures(seed: int) -> list[Picture]:
    return [picture for game in _GAMES for picture in _pictures_of(game, seed)]


def _pictures_of(game: _Game, seed: int) -> Iterator[Picture]:
    for variant in _TOTAL_VARIANTS:
        yield from _family(game, f"total-{variant}", None, seed)
    for kind, things in game.kinds.items():
        yield from _family(game, things.split()[0], kind, seed)


def _family(game: _Game, name: str, kind: str | None, seed: int) -> list[Picture]:
    """Asks for the pieces of one kind, or for all of them if `kind` is None."""
    familiar = sum(_is_counted(letter, kind) for letter in game.position.values())
    return family(
        f"{game.name}-{name}",
        game.name,
        f"{game.name.title()} starting position",
        seed=seed,
        questions=counting(
            game.kinds[kind] if kind else "pieces",
            "on this board, both colours together",
            f"Is this the {game.name} starting position?",
        ),
        bare_questions=counting_bare("pieces", familiar),
        draw=partial(_draw, game, kind),
        changes=_PAWN_CHANGES if kind == _PAWN else _CHANGES,
    )


def _is_counted(letter: str, kind: str | None) -> bool:
    return kind is None or letter.lower() == kind


def _draw(game: _Game, kind: str | None, rng: Random, change: int) -> Scene:
    places, board = game.board(rng, len(game.rows[0]), len(game.rows))
    layers: list[Layer] = [layer if isinstance(layer, str) else layer.svg for layer in board]
    position = _replace(game, kind, rng, change) if kind else _add_or_remove(game, rng, change)
    for cell, letter in position.items():
        piece = game.piece(letter, *places.centre(*cell), places.step)
        layers.append(piece if _is_counted(letter, kind) else piece.svg)
    return Scene(WIDTH, layers, bare_ground=chess.BARE_GROUND)


def _add_or_remove(game: _Game, rng: Random, change: int) -> Position:
    position = game.position
    if change < 0:
        gone = rng.sample([cell for cell in position if position[cell].lower() != _KING], -change)
        return {cell: letter for cell, letter in position.items() if cell not in gone}
    places = [(column, row) for row in game.open_rows for column in range(len(game.rows[0]))]
    for cell in rng.sample([cell for cell in places if cell not in position], change):
        position[cell] = _on_its_side(game, cell, rng.choice(list(game.kinds)))
    return position


def _replace(game: _Game, kind: str, rng: Random, change: int) -> Position:
    """Other pieces become `kind`, or pieces of `kind` become others. The total stays."""
    position = game.position
    others = [other for other in game.kinds if other != kind]
    before, after = (others, [kind]) if change > 0 else ([kind], others)
    candidates = [cell for cell, letter in position.items() if letter.lower() in before]
    for cell in rng.sample(candidates, abs(change)):
        position[cell] = _on_its_side(game, cell, rng.choice(after))
    return position


def _on_its_side(game: _Game, cell: Cell, kind: str) -> str:
    return kind.upper() if cell[1] >= len(game.rows) / 2 else kind
