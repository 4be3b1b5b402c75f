"""A trainer from the side, in its own units: the toe is on the left and the ground at y = 0."""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

from vlmbias.drawing import svg
from vlmbias.drawing.colour import vary
from vlmbias.drawing.logos import scenery
from vlmbias.drawing.logos.shapes import (
    HEIGHT,
    SHADOW,
    Corner,
    Placement,
    darker,
    downward,
    lighter,
    rounded,
    stroke,
)
from vlmbias.drawing.scene import Element, Scene


class _Colourway(NamedTuple):
    upper: str
    trim: str
    mark: str
    """Used nowhere else, so that nothing can be taken for a part of the logo."""
    lace: str


class _Build(NamedTuple):
    collar: tuple[Corner, ...]
    """From the top of the lacing to the heel."""
    tongue: tuple[Corner, ...]
    sole: tuple[Corner, ...]
    tread: str


_COLOURWAYS = (
    _Colourway("#2b2d33", "#40434b", "#ffffff", "#8d9199"),
    _Colourway("#21449a", "#162c68", "#ffffff", "#cdd3e0"),
    _Colourway("#b8202a", "#7f141c", "#ffffff", "#dcd3cf"),
    _Colourway("#1d6348", "#134331", "#ffffff", "#d8d4c2"),
    _Colourway("#eeeeec", "#c3c6ca", "#08080a", "#d9dadc"),
    _Colourway("#eeece6", "#c9c3b6", "#12309c", "#dbd8d0"),
    _Colourway("#eab72c", "#c08c16", "#08080a", "#ece6d4"),
)
_RUBBERS = ("#a8733c", "#4a4d54")

_LOW_COLLAR = (
    (112, -366, 22),
    (160, -338, 30),
    (250, -312, 70),
    (330, -356, 40),
    (376, -392, 22),
    (400, -362, 20),
)
_LOW_TONGUE = ((-170, -206, 9), (40, -352, 60), (96, -428, 34), (150, -410, 34), (170, -300, 9))
_FLAT_SOLE = (
    (-432, -100, 16),
    (-300, -84, 90),
    (424, -88, 10),
    (424, -6, 18),
    (-320, -6, 90),
    (-430, -30, 30),
)
_FLAT_TREAD = "M-414,-30 Q-370,-9 -300,-9 H410"

_COURT = _Build(_LOW_COLLAR, _LOW_TONGUE, _FLAT_SOLE, _FLAT_TREAD)
_RUNNER = _Build(
    _LOW_COLLAR,
    _LOW_TONGUE,
    (
        (-436, -122, 12),
        (-300, -80, 110),
        (220, -84, 120),
        (418, -140, 18),
        (452, -30, 40),
        (380, -4, 50),
        (-300, -4, 110),
        (-436, -66, 36),
    ),
    "M-426,-70 Q-350,-9 -220,-9 H340 Q400,-9 430,-30",
)
_HIGH_TOP = _Build(
    ((90, -354, 40), (140, -478, 26), (260, -452, 70), (372, -476, 26), (394, -440, 24)),
    ((-170, -206, 9), (56, -350, 60), (92, -524, 30), (156, -520, 34), (190, -400, 9)),
    _FLAT_SOLE,
    _FLAT_TREAD,
)


def draw(
    mark: Callable[[int, str], list[Element]], familiar: int, rng: Random, change: int
) -> Scene:
    backdrop = scenery.floor(rng)
    build = rng.choice((_COURT, _RUNNER, _HIGH_TOP))
    colours = rng.choice(_COLOURWAYS)
    upper, rubber = vary(colours.upper, rng, 4), vary(rng.choice(_RUBBERS), rng)
    x, y, scale = rng.uniform(488, 512), rng.uniform(600, 650), rng.uniform(0.96, 1.05)
    shoe = Placement(x, y, scale, rng.uniform(-1.5, 1.5), mirrored=rng.random() < 0.5)
    layers = [
        backdrop,
        shoe.place(
            svg.ellipse(10, 0, 480, 36, fill="url(#shadow)"),
            _upper(build, colours.trim),
            _lacing(build, colours),
            _sole(build, rubber),
        ),
    ]
    marks = shoe.elements(mark(familiar + change, colours.mark))
    return Scene(HEIGHT, [*layers, *marks], _finishes(upper, colours.trim), upper)


def _finishes(upper: str, trim: str) -> str:
    return "".join(
        [
            SHADOW,
            downward("upper", (0, upper), (0.5, lighter(upper, 0.08)), (1, darker(upper, 0.22))),
            downward("trim", (0, lighter(trim, 0.14)), (1, darker(trim, 0.15))),
            downward("foam", (0, "#e9e6de"), (0.55, "#dedad0"), (1, "#aaa69c")),
        ]
    )


@cache
def _upper(build: _Build, trim: str) -> str:
    toe = ((-420, -70, 4), (-428, -160, 60), (-300, -186, 80), (-190, -206, 60))
    outline = rounded(*toe, *build.collar, (388, -290, 60), (428, -170, 90), (412, -70, 4))
    rim_y = build.collar[-2][1]
    lining = rounded(
        (110, rim_y + 6, 20),
        (250, rim_y + 22, 90),
        (372, rim_y - 2, 20),
        (380, -280, 9),
        (120, -280, 9),
    )
    toe_cap = "M-440,-200 H-352 Q-356,-146 -290,-134 Q-224,-124 -196,-60 H-440 Z"
    heel = "M440,-262 Q350,-250 310,-180 Q284,-130 276,-60 H440 Z"
    heel_tab = f"M306,{rim_y - 20} q-10,100 100,106 v-106 Z"
    toe_seam = "M-342,-180 Q-342,-154 -288,-145 Q-214,-134 -188,-70"
    heel_seam = "M402,-242 Q352,-228 322,-174 Q298,-128 290,-70"
    holes = (
        svg.circle(-304 + 22 * x + 9 * y, -172 - 4 * x + 13 * y, 2.8)
        for x in range(4)
        for y in range(2)
    )
    return svg.group(
        svg.path(lining, fill="#3a3b41"),
        svg.path(rounded(*build.tongue), fill="url(#trim)", stroke="#00000050", stroke_width=3),
        svg.path(outline, fill="url(#upper)"),
        svg.tag("clipPath", svg.path(outline), id="shoe"),
        # Clipped one by one, as the cost goes by the area that a clipped group spans.
        *(
            svg.path(
                panel, fill="url(#trim)", stroke="#00000040", stroke_width=3, clip_path="url(#shoe)"
            )
            for panel in (toe_cap, heel, heel_tab)
        ),
        stroke("M-396,-146 Q-370,-168 -240,-186", "#ffffff30", 8),
        svg.path(
            toe_seam + heel_seam,
            fill="none",
            stroke=lighter(trim, 0.35),
            stroke_width=2,
            stroke_dasharray="7 6",
        ),
        svg.group(*holes, fill="#00000060"),
        stroke(outline, "#00000060", 3),
    )


@cache
def _lacing(build: _Build, colours: _Colourway) -> str:
    eyelets = [(-160 + 48 * step, -202 - 25 * step) for step in range(6)]
    if build is _HIGH_TOP:
        eyelets += [(120, -378), (142, -432)]
    laces = " ".join(f"M{x},{y} q-16,-14 -12,-36 M{x},{y} q6,-28 28,-48" for x, y in eyelets)
    x, y = eyelets[-1]
    bow = (
        f"M{x - 20},{y - 44} c-40,-70 -110,-60 -84,-24 c16,20 54,24 84,24"
        " c-14,-60 26,-104 40,-66 c6,22 -16,50 -40,66 q-70,-10 -116,34"
    )
    return svg.group(
        stroke(f"M{svg.coordinates(eyelets)}", darker(colours.trim, 0.2), 40),
        stroke(f"M{svg.coordinates(eyelets)}", colours.trim, 35),
        *(
            svg.circle(x, y, 8, fill="#3a3b41", stroke="#a9acb2", stroke_width=3)
            for x, y in eyelets
        ),
        *(
            stroke(lace, darker(colours.lace, 0.45), 12) + stroke(lace, colours.lace, 9)
            for lace in (laces, bow)
        ),
    )


def _sole(build: _Build, rubber: str) -> str:
    lugs = "M-280,-1 H380"
    return svg.group(
        svg.path(rounded(*build.sole), fill="url(#foam)", stroke="#00000050", stroke_width=3),
        stroke("M-400,-76 Q-330,-56 -200,-56 H200 Q330,-56 408,-66", "#00000024", 4),
        stroke(build.tread, rubber, 18),
        svg.path(lugs, stroke=darker(rubber, 0.15), stroke_width=12, stroke_dasharray="28 12"),
    )
