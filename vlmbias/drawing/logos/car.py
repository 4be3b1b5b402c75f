"""A car from the front, in its own units: the origin is on the road, under its middle."""

from functools import cache
from random import Random
from typing import NamedTuple

from vlmbias.drawing import svg
from vlmbias.drawing.colour import mix, vary
from vlmbias.drawing.logos import scenery
from vlmbias.drawing.logos.badges import CHROME
from vlmbias.drawing.logos.fascias import Fascia
from vlmbias.drawing.logos.shapes import (
    HEIGHT,
    SHADOW,
    Placement,
    both_sides,
    darker,
    downward,
    lighter,
    rounded,
    stroke,
    symmetric,
)
from vlmbias.drawing.scene import Scene

_PAINTS = ("#b3141c", "#1c4a9c", "#dfe2e6", "#9aa1a9", "#2a2d34", "#1d5442", "#d2691a", "#52657a")
_BLACK = "#0c0d10"
_BARE_GROUND = "#24272d"


class _Build(NamedTuple):
    roof_y: int
    roof_x: int
    cowl_y: int
    """Where the bonnet meets the windscreen."""
    lift: int


_COUPE = _Build(-540, 222, -400, 0)
_SALOON = _Build(-572, 236, -408, 6)
_SUV = _Build(-596, 258, -424, 30)


def draw(fascia: Fascia, familiar: int, rng: Random, change: int) -> Scene:
    backdrop = scenery.road(rng)
    build = rng.choice((_COUPE, _SALOON, _SUV))
    paint = vary(rng.choice(_PAINTS), rng, 5)
    wheels = Placement(rng.uniform(475, 525), rng.uniform(685, 712), rng.uniform(0.97, 1.05))
    body = Placement(*wheels.point(0, -build.lift), wheels.scale)
    grille = Placement(*body.point(0, fascia.badge_y), body.scale)
    badge = fascia.badge(familiar + change)
    layers = [
        backdrop,
        wheels.place(_wheels()),
        body.place(_cabin(build), _body(build), _face(fascia), _plate(rng)),
        grille.place(badge.mount),
    ]
    return Scene(HEIGHT, [*layers, *grille.elements(badge.parts)], _finishes(paint), _BARE_GROUND)


def _finishes(paint: str) -> str:
    sky = mix(paint, "#e6f0fa", 0.5)
    shade = darker(paint, 0.5)
    return "".join(
        [
            CHROME,
            SHADOW,
            downward(
                "paint",
                (0, sky),
                (0.25, paint),
                (0.5, darker(paint, 0.2)),
                (0.56, lighter(paint, 0.1)),
                (1, shade),
            ),
            downward("panel", (0, sky), (0.3, paint), (1, darker(paint, 0.25))),
            downward(
                "bonnet",
                (0, darker(paint, 0.15)),
                (0.55, sky),
                (0.8, lighter(paint, 0.15)),
                (1, paint),
            ),
            downward("glass", (0, "#7f99ad"), (0.4, "#34444f"), (1, "#151b21")),
            downward("lamp", (0, "#0d1014"), (1, "#56616e")),
            svg.gradient("flank", [(0, "#00000000"), (0.55, "#00000018"), (1, "#00000088")]),
            svg.gradient("glow", [(0, "#ffffff"), (0.5, "#d5e6fac0"), (1, "#9cc4f000")], "radial"),
        ]
    )


@cache
def _wheels() -> str:
    tyre = svg.rect(292, -190, 100, 190, rx=24, fill="#141517")
    tread = stroke("M317,-90 V-6 M342,-90 V-4 M367,-90 V-6", "#26282b", 4)
    return svg.group(
        svg.ellipse(0, -8, 470, 40, fill="url(#shadow)"),
        svg.rect(-300, -90, 600, 72, fill=_BLACK),
        both_sides(tyre, tread),
    )


@cache
def _cabin(build: _Build) -> str:
    roof, x, cowl, _ = build
    shell = symmetric(
        (0, roof - 10, 200), (x, roof + 2, 44), (x + 56, cowl - 64, 60), (334, cowl + 34, 4)
    )
    glass = symmetric((0, roof + 12, 200), (x - 14, roof + 20, 28), (302, cowl + 16, 10))
    seat = svg.rect(72, cowl - 52, 136, 80, rx=30) + svg.rect(110, cowl - 98, 60, 50, rx=18)
    glint = [(-130, roof + 18), (-20, roof + 15), (-130, cowl + 10), (-260, cowl + 10)]
    mirror = rounded(
        (338, cowl - 34, 14), (416, cowl - 36, 30), (428, cowl + 12, 20), (340, cowl + 14, 12)
    )
    return svg.group(
        svg.path(shell, fill="url(#panel)"),
        svg.path(glass, fill="url(#glass)", stroke=_BLACK, stroke_width=7),
        svg.group(both_sides(seat), svg.rect(-34, roof + 36, 68, 22, rx=9), fill="#151a1f"),
        stroke(f"M92,{cowl} Q140,{cowl - 62} 188,{cowl}", "#050607", 11),
        svg.polygon(glint, fill="#ffffff1c"),
        both_sides(
            stroke(f"M316,{cowl + 24} L366,{cowl + 12}", _BLACK, 15),
            svg.path(mirror, fill="url(#panel)", stroke="#00000070", stroke_width=2),
        ),
    )


@cache
def _body(build: _Build) -> str:
    cowl = build.cowl_y
    side = ((318, cowl + 8, 30), (398, -334, 60), (410, -200, 80), (398, -48, 30))
    shell = symmetric((0, cowl - 6, 260), *side, (0, -40, 300))
    flank = rounded(*side, (318, -46, 1))
    bonnet = symmetric(
        (0, cowl - 4, 260), (292, cowl + 9, 10), (318, -346, 36), (200, -308, 50), (0, -312, 150)
    )
    return svg.group(
        svg.path(shell, fill="url(#paint)"),
        svg.path(bonnet, fill="url(#bonnet)", stroke="#00000048", stroke_width=2),
        both_sides(
            svg.path(flank, fill="url(#flank)"),
            stroke(f"M176,{cowl + 10} Q166,-352 118,-322", "#ffffff58", 4),
            stroke(f"M182,{cowl + 10} Q172,-352 125,-322", "#00000030", 5),
            stroke(f"M326,{cowl + 24} Q372,-362 386,-330", "#ffffff70", 5),
            stroke("M250,-214 Q330,-226 392,-236", "#ffffff48", 4),
        ),
        svg.path(symmetric((168, -104, 14), (196, -58, 8)), fill=_BLACK),
        stroke("M-372,-50 Q0,-34 372,-50", "#15171a", 13),
    )


@cache
def _face(fascia: Fascia) -> str:
    openings = svg.path(fascia.intake, fill=_BLACK, stroke="#ffffff30", stroke_width=3)
    return svg.group(
        svg.tag("clipPath", svg.path(fascia.grille), id="grille"),
        svg.path(fascia.grille, fill=_BLACK),
        # Dim, so that no slat can be taken for a part of the badge.
        stroke(fascia.slats, "#2a2d33", 4, clip_path="url(#grille)"),
        stroke(fascia.grille, "#b9c0c9", 7),
        both_sides(
            openings,
            stroke("M262,-146 L356,-160 M244,-116 L352,-124", "#3c4047", 6),
            svg.path(fascia.lamp, fill="url(#lamp)", stroke=_BLACK, stroke_width=4),
            *(
                svg.ellipse(fascia.lens[0] + x, fascia.lens[1] - x / 7, 21, 13, fill="url(#glow)")
                for x in (-16, 20)
            ),
            stroke(fascia.running_light, "#a9cdf550", 13),
            stroke(fascia.running_light, "#f4f9ff", 5),
        ),
    )


def _plate(rng: Random) -> str:
    """Blank: a model might read its digits as the answer."""
    return svg.group(
        svg.rect(
            -104, -112, 208, 46, rx=5, fill=vary("#e9e9e4", rng, 4), stroke=_BLACK, stroke_width=3
        ),
        svg.rect(-102, -110, 19, 42, rx=3, fill="#23479c"),
    )
