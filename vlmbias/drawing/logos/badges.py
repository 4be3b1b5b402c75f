"""The cars' logos in chrome, centred on the origin, with any number of their counted part."""

import math
from typing import NamedTuple

from vlmbias.drawing import svg
from vlmbias.drawing.logos.shapes import Placement, rounded, stroke
from vlmbias.drawing.scene import Element

_LIT, _SHADED = "#f7f9fb", "#b4bcc6"

CHROME = svg.gradient(
    "chrome",
    [(0, "#ffffff"), (0.45, _LIT), (0.6, _SHADED), (1, _LIT)],
    gradientUnits="userSpaceOnUse",
    y1=-50,
    x2=0,
    y2=50,
)


class Badge(NamedTuple):
    mount: str
    """What the counted parts stand on."""
    parts: list[Element]


def rings(count: int) -> Badge:
    radius, step = 35, 49
    centres = (step * (index - (count - 1) / 2) for index in range(count))
    metal: dict[str, svg.Value] = {"fill": "none", "stroke": "url(#chrome)", "stroke_width": 7}
    return Badge("", [Element(svg.circle(x, 0, radius, **metal), x, -radius) for x in centres])


def star(count: int) -> Badge:
    radius, waist = 70, 13
    half_turn = math.pi / count
    x, y = waist * math.sin(half_turn), -waist * math.cos(half_turn)
    whole = svg.polygon([(0, 0), (-x, y), (-2, -radius), (2, -radius), (x, y)], fill=_LIT)
    facet = svg.polygon([(0, 0), (0, -radius), (2, -radius), (x, y)], fill=_SHADED)
    upright = [Element(whole + facet, 0, -0.4 * radius)]
    turns = (Placement(0, 0, 1, 360 * index / count) for index in range(count))
    ring = svg.circle(0, 0, radius, fill="#0c0d10", stroke="url(#chrome)", stroke_width=8)
    return Badge(ring, [point for turn in turns for point in turn.elements(upright)])


def trident(count: int) -> Badge:
    collar = 13 + 5 * count
    band = rounded((-collar, 34, 4), (collar, 34, 4), (collar, 47, 4), (-collar, 47, 4))
    foot = rounded((-10, 46, 1), (10, 46, 1), (10, 56, 4), (18, 68, 2), (-18, 68, 2), (-10, 56, 4))
    mount = svg.group(svg.path(foot), svg.path(band), fill="url(#chrome)")
    return Badge(mount, [_prong(index - (count - 1) / 2) for index in range(count)])


def _prong(place: float) -> Element:
    """`place` is in prongs from the middle. Outer ones are shorter, and bow and lean outward."""
    x, y = 39 * place, -34 + 10 * abs(place)
    curve = svg.coordinates([(x * 1.3, 30), (x * 0.9, y + 26), (x, y)])
    shaft = stroke(f"M{svg.number(7 * place)},37 C{curve}", "url(#chrome)", 9)
    barbs = svg.polygon([(0, -42), (13, 3), (0, -3), (-13, 3)], fill=_LIT)
    facet = svg.polygon([(0, -42), (13, 3), (0, -3)], fill=_SHADED)
    (head,) = Placement(x, y, 1, 7 * place).elements([Element(barbs + facet, 0, -12)])
    return Element(shaft + head.svg, head.x, head.y)
