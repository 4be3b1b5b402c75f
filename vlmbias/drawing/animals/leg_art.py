"""A leg as SVG, in two parts: the thigh, which fades into the body, and the free leg below.

Markings follow the leg's own edges, because a clip or a mask on each leg is slow to render.
"""

from collections.abc import Iterator
from functools import cache
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.animals import coat, curves, shapes
from vlmbias.drawing.animals.leg import TOES, Leg, Profile, profile
from vlmbias.drawing.animals.species import GROUND, INK
from vlmbias.drawing.colour import mix
from vlmbias.drawing.svg import Point

_MARKED_FROM = -0.5
"""The level below which the thigh hides the body's markings and shows its own."""


def _toes(form: Profile, colour: str) -> str:
    back, front = form.at(GROUND)
    x, radius = (back + front) / 2, (front - back) * 0.36
    toes = []
    for dx, dy in TOES:
        knuckle = (x + dx / 2, GROUND - 2 + dy / 2, radius * 0.8)
        toes.append(curves.tube([(x, GROUND - 5, radius), knuckle, (x + dx, GROUND + dy, 1.5)]))
    return svg.path(curves.path_data(toes), fill=colour)


def _hoof(form: Profile, colour: str) -> str:
    heel = [form.across(GROUND - 12, 0), form.across(GROUND, 0)]
    toe = [form.across(y, 1) for y in form.between(GROUND - 20, GROUND)]
    return svg.polygon(heel + toe[::-1], fill=colour, stroke=colour, stroke_linejoin="round")


def _paw(form: Profile, colour: str) -> str:
    creases = (
        curves.tube([(x - 5, y - 16, 0.3), (x, y - 9, 1.2), (x, y, 1.2)], steps=2)
        for x, y in (form.across(GROUND, share) for share in (0.35, 0.62, 0.86))
    )
    return svg.path(curves.path_data(creases), fill=colour)


_FEET = {"toes": _toes, "hoof": _hoof, "paw": _paw}


def _bands(leg: Leg, rng: Random) -> Iterator[list[Point]]:
    form, top = profile(leg), leg.height(_MARKED_FROM)
    for band in range(leg.kind.bands):
        spacing = (GROUND - 25 - top) / leg.kind.bands
        y, width = top + spacing * (band + rng.uniform(0, 0.3)), min(8, spacing * 0.45)
        tip = rng.uniform(0.65, 1)
        corners = [(0, 0), (1.5, tip / 2), (1, tip), (1.5 + width, tip / 2), (width, 0)]
        yield [form.across(y + drop, share) for drop, share in corners]


def _markings(leg: Leg) -> tuple[list[list[Point]], str]:
    """The whole leg's spots or bands, and their colour."""
    spots, rng = leg.kind.spots, Random(f"{leg.end}/{leg.far}")
    if spots is None:
        return list(_bands(leg, rng)), INK
    inside = profile(leg).outline(leg.height(_MARKED_FROM), GROUND - 14, inset=spots.radius * 1.2)
    return coat.spots(spots, inside, rng), spots.fill


def _shading(leg: Leg, top: float, bottom: float) -> str:
    """Strips down the front edge, which narrow to nothing up the thigh."""
    form, start = profile(leg), leg.height(-0.75)
    heights = form.between(max(top, start), bottom)
    edge = [form.across(y, 1) for y in reversed(heights)]
    strips = (
        [form.across(y, 1 - width * min(1, (y - start) / 70)) for y in heights] + edge
        for width in (0.1, 0.22, 0.36, 0.52)
    )
    return "".join(svg.polygon(strip, fill=coat.SHADOW, fill_opacity=0.08) for strip in strips)


def _tone(leg: Leg, colour: str) -> str:
    return mix(colour, coat.SHADOW, 0.2) if leg.far else colour


def _marked(leg: Leg, *, above: bool) -> str:
    """The markings that start above the belly, or the rest."""
    blots, colour = _markings(leg)
    chosen = [blot for blot in blots if (curves.bounds(blot)[1] <= leg.kind.belly + 2) == above]
    return svg.path(curves.path_data(chosen), fill=colour) if chosen else ""


def _name(leg: Leg) -> str:
    return f"{leg.end}{leg.bend:g}{'far' if leg.far else 'near'}"


@cache
def thigh(leg: Leg) -> str:
    # It laps over the free leg, so that no seam shows.
    top, bottom = leg.height(-1), leg.kind.belly + 2
    colour = _tone(leg, leg.kind.fill[0])
    fade = [colour + "00", colour + "b0", colour, colour, colour]
    skin = shapes.filled(f"{_name(leg)}-thigh", profile(leg).outline(top, bottom), fade)
    return skin + _marked(leg, above=True) + _shading(leg, top, bottom)


@cache
def free_leg(leg: Leg) -> str:
    kind, form = leg.kind, profile(leg)
    colours = [_tone(leg, colour) for colour in kind.fill]
    skin = shapes.filled(_name(leg), form.outline(kind.belly - 2, GROUND), colours)
    foot = _FEET[leg.build.foot](form, _tone(leg, kind.foot))
    return skin + _marked(leg, above=False) + _shading(leg, kind.belly - 2, GROUND) + foot
