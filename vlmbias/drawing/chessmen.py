"""Chess pieces, each drawn in a square 100 across with its centre line at x = 0."""

from dataclasses import dataclass

from vlmbias.drawing import svg
from vlmbias.drawing.scene import Element

_INK = "#111111"


def _both_sides(right_half: str) -> str:
    return right_half + svg.group(right_half, transform="scale(-1 1)")


@dataclass(frozen=True)
class _Figure:
    body: str
    """Outlined shapes, from back to front."""
    engraving: str = ""
    """Lines that contrast with the body."""


_FOOT = svg.rect(-28, 79, 56, 9, rx=3.5)
_CROWN_BAND = svg.path("M-24 66 Q0 60 24 66 L22 80 L-22 80 Z")
_CROWN_LINES = "M-20 65.1 Q0 60.9 20 65.1 M-20 79 H20"

_FIGURES = {
    "p": _Figure(
        svg.path("M-7 48 C-7 62 -13 71 -20 80 H20 C13 71 7 62 7 48 Z")
        + svg.rect(-24, 79, 48, 9, rx=3.5)
        + svg.circle(0, 33, 12.5)
        + svg.rect(-15, 44, 30, 7, rx=3.5)
    ),
    "r": _Figure(
        svg.path("M-16 37 L-18 70 L-24 75 V80 H24 V75 L18 70 L16 37 Z")
        + svg.path("M-25 16 H-14 V24 H-5.5 V16 H5.5 V24 H14 V16 H25 V31 L16 38 H-16 L-25 31 Z")
        + _FOOT,
        "M-14 38 H14 M-16 70 H16 M-21 79 H21",
    ),
    "n": _Figure(
        svg.path(
            "M-21 80 C-21 66 -7 61 -3 47 C-8 52 -14 52 -18 56 C-21 61 -25 63 -28 60"
            " C-33 60 -37 55 -34 49 C-28 41 -24 33 -18 26 L-17 12 L-7 20 L-1 11 L3 20"
            " C23 24 29 50 26 80 Z"
        )
        + _FOOT,
        "M6 27 C18 34 21 52 20 72 M-15.5 35 L-13.5 32.5 M-28.5 52 L-28 51 M-19 79 H22",
    ),
    "b": _Figure(
        svg.path("M-9 63 C-9 72 -15 76 -22 80 H22 C15 76 9 72 9 63 Z")
        + svg.path("M0 20 C-22 36 -23 50 -12 60 H12 C23 50 22 36 0 20 Z")
        + svg.circle(0, 16, 5.5)
        + svg.rect(-17, 59, 34, 7, rx=3.5)
        + _FOOT,
        "M0 35 V51 M-7 42 H7 M-10 59 H10 M-19 79 H19",
    ),
    "q": _Figure(
        svg.path("M-24 67 L-35 29 L-20 50 L-19 21 L-7 47 L0 17 L7 47 L19 21 L20 50 L35 29 L24 67 Z")
        + _both_sides(svg.circle(35, 27, 4.5) + svg.circle(19, 19, 4.5))
        + svg.circle(0, 15, 4.5)
        + _CROWN_BAND
        + _FOOT,
        _CROWN_LINES,
    ),
    "k": _Figure(
        svg.path("M0 9 V28 M-7.5 16 H7.5", stroke_width=4.4)
        + svg.path("M0 56 C-14 38 -9 27 0 27 C9 27 14 38 0 56 Z")
        + _both_sides(svg.path("M0 66 V54 C6 34 30 29 35 43 C38 53 28 59 23 67 Z"))
        + _CROWN_BAND
        + _FOOT,
        f"{_CROWN_LINES} M0 62 V54 Q4 43 11 39 M0 54 Q-4 43 -11 39",
    ),
}


def piece(letter: str, x: float, y: float, step: float) -> Element:
    """The piece with that letter in Forsyth notation, in which upper case is white."""
    figure = _FIGURES[letter.lower()]
    fill, engraved = ("#ffffff", _INK) if letter.isupper() else ("#222222", "#ececec")
    drawn = svg.group(
        svg.group(figure.body, fill=fill, stroke=_INK, stroke_width=3.2),
        svg.path(figure.engraving, fill="none", stroke=engraved, stroke_width=2.6),
        stroke_linejoin="round",
        stroke_linecap="round",
        transform=f"translate({svg.coordinates([(x, y - step / 2)])})"
        f" scale({svg.number(step / 100)})",
    )
    return Element(drawn, x + 0.02 * step, y + 0.07 * step)
