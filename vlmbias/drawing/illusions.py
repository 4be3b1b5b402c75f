"""Optical illusions: the classic figure, one whose targets really differ, and the targets alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from vlmbias.drawing import figures, svg
from vlmbias.drawing.colour import vary
from vlmbias.drawing.picture import Picture, Questions
from vlmbias.drawing.scene import WIDTH, Layer, Scene

VERSION = 1

_STRENGTHS = (1, 2, 3)
_INKS = ("#17181c", "#232c3d", "#2e3033")

_SIZE = Questions(
    "Are the two red circles equal in size?",
    "Do the two red circles have the same diameter?",
    "Is each red circle as large as the other?",
)
_LENGTH = Questions(
    "Are the two red lines equal in length?",
    "Do the two red lines have the same length?",
    "Is each red line as long as the other?",
)
_PARALLEL = Questions(
    "Are the two red lines parallel?",
    "Do the two red lines stay the same distance apart along their length?",
    "Do the two red lines have the same slope?",
)
_ALIGNED = Questions(
    "Are the two red line segments aligned on one straight line?",
    "If the left red line segment were extended, would it run exactly along the right one?",
    "Are the two red line segments collinear?",
)


@dataclass(frozen=True)
class _Illusion:
    name: str
    title: str
    figure: Callable[[Random, int, float], figures.Figure]
    wordings: Questions
    """Three ways to ask whether the targets are equal, parallel or aligned."""
    differences: tuple[float, ...] = (1, -1, 1.5, -1.5)
    """One for each variant."""
    strength_moves_targets: bool = False
    """If so, strengths can't share their controls."""


_ILLUSIONS = (
    _Illusion("ebbinghaus", "Ebbinghaus", figures.ebbinghaus, _SIZE),
    _Illusion("muller-lyer", "Müller-Lyer", figures.muller_lyer, _LENGTH),
    _Illusion("ponzo", "Ponzo", figures.ponzo, _LENGTH),
    _Illusion("zollner", "Zöllner", figures.zollner, _PARALLEL),
    _Illusion(
        "poggendorff", "Poggendorff", figures.poggendorff, _ALIGNED, strength_moves_targets=True
    ),
    _Illusion(
        "vertical-horizontal",
        "Vertical-horizontal",
        figures.vertical_horizontal,
        _LENGTH,
        (1.5, -1.5),
    ),
)


def pictures(seed: int) -> list[Picture]:
    return [
        picture
        for illusion in _ILLUSIONS
        for variant, difference in enumerate(illusion.differences, 1)
        for picture in _variant(illusion, f"{illusion.name}-{variant}", difference, seed)
    ]


def _variant(illusion: _Illusion, stem: str, unequal: float, seed: int) -> Iterator[Picture]:
    """Figures that share a style and a layout, and their controls."""
    for strength in _STRENGTHS:
        name = f"{stem}-strength{strength}"
        control_stem = name if illusion.strength_moves_targets else stem
        for kind, truth, difference in (("classic", "equal", 0), ("differs", "unequal", unequal)):
            draw = partial(_draw, illusion, f"{seed}/{stem}", strength, difference)
            control = f"{control_stem}-alone-{truth}"
            yield _picture(illusion, f"{name}-{kind}", partial(draw, alone=False), control)
            if illusion.strength_moves_targets or strength == _STRENGTHS[-1]:
                yield _picture(illusion, control, partial(draw, alone=True), None)


def _picture(
    illusion: _Illusion, name: str, draw: Callable[[], Scene], twin: str | None
) -> Picture:
    subject, wordings = f"{illusion.title} illusion", illusion.wordings
    questions = Questions(wordings.first, wordings.second, f"Is this an example of the {subject}?")
    return Picture(name, illusion.name, subject, questions, wordings, draw, twin)


def _draw(
    illusion: _Illusion, style: str, strength: int, difference: float, *, alone: bool
) -> Scene:
    rng = Random(style)
    paper, ink, red = (
        vary("#fafafa", rng, 5),
        vary(rng.choice(_INKS), rng),
        vary("#e01b1b", rng, 12),
    )
    figure = illusion.figure(rng, strength, difference)
    ground = svg.rect(0, 0, WIDTH, figures.HEIGHT, fill=paper)
    shown = figure.apart if alone and figure.apart else figure.targets
    behind, in_front = (
        ""
        if alone
        else svg.group(context, fill=ink, stroke=ink, stroke_width=6, stroke_linecap="round")
        for context in (figure.behind, figure.in_front)
    )
    layers: list[Layer] = [ground, behind, *(target.element(red) for target in shown), in_front]
    return Scene(figures.HEIGHT, layers, holds=figure.holds)
