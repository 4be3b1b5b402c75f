"""A logo with nothing behind it, to be set on a photograph."""

from collections.abc import Callable
from functools import partial

from vlmbias.drawing.logos import badges, marks
from vlmbias.drawing.logos.shapes import Placement
from vlmbias.drawing.scene import Element, Scene

_HEIGHT = 600


def _badge(draw: Callable[[int], badges.Badge], count: int, _: str) -> Scene:
    badge, centre = draw(count), Placement(500, 300, 2)
    return Scene(_HEIGHT, [centre.place(badge.mount), *centre.elements(badge.parts)], badges.CHROME)


def _flat(draw: Callable[[int, str], list[Element]], count: int, colour: str) -> Scene:
    return Scene(_HEIGHT, Placement(380, 620, 1.3).elements(draw(count, colour)))


MARKS: dict[str, tuple[Callable[[int, str], Scene], range]] = {
    "audi": (partial(_badge, badges.rings), range(2, 8)),
    "mercedes": (partial(_badge, badges.star), range(3, 8)),
    "maserati": (partial(_badge, badges.trident), range(2, 7)),
    "adidas": (partial(_flat, marks.stripes), range(2, 7)),
    "nike": (partial(_flat, marks.curves), range(1, 4)),
}
"""How each is drawn from a count and a colour, and the counts at which it stays clear."""
