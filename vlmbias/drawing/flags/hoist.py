"""A flag on its pole, against a plain backdrop."""

from dataclasses import dataclass
from itertools import accumulate, cycle
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.colour import mix, vary
from vlmbias.drawing.flags.catalogue import Flag
from vlmbias.drawing.scene import WIDTH, Element, Layer, Scene

_HEIGHT = 750
# None is near white or a flag's colour, so an outer stripe never melts into it.
_BACKDROPS = ("#c6c6c6", "#bcc6cf", "#cbc5ba", "#bcc7c0", "#c3c0cb")
_POLES = ("#2b2d31", "#6d737b", "#5e4128")


@dataclass(frozen=True)
class _Cloth:
    """Carries a flag's own units into the scene."""

    left: float
    top: float
    scale: float

    def place(self, markup: str, zoom: float = 1) -> str:
        corner = svg.coordinates([(self.left, self.top)])
        return svg.group(markup, transform=f"translate({corner}) scale({self.scale * zoom:.4f})")

    def element(self, markup: str, x: float, y: float) -> Element:
        return Element(self.place(markup), self.left + x * self.scale, self.top + y * self.scale)


def draw(flag: Flag, rng: Random, change: int) -> Scene:
    scale = min(rng.uniform(820, 880) / flag.size[0], 590 / flag.size[1])
    width, height = (side * scale for side in flag.size)
    left, top = rng.uniform(55, WIDTH - 30 - width), rng.uniform(60, 0.5 * (_HEIGHT - height))
    cloth = _Cloth(left, top, scale)
    backdrop = vary(rng.choice(_BACKDROPS), rng, 5)
    metal = vary(rng.choice(_POLES), rng)
    layers = [
        svg.rect(0, 0, WIDTH, _HEIGHT, fill=backdrop),
        svg.rect(left - 1, top - 1, width + 2, height + 2, fill=mix(backdrop, "#000000", 0.45)),
        *_field(flag, cloth, change),
        cloth.place("".join(e.markup() for e in flag.emblems), _canton_zoom(flag, change)),
        *_stars(flag, cloth, change),
        _pole(left, top),
    ]
    shine = [(0, metal), (0.35, mix(metal, "#ffffff", 0.4)), (1, mix(metal, "#000000", 0.4))]
    return Scene(_HEIGHT, layers, svg.gradient("pole", shine), _bare_ground(flag))


def _bare_ground(flag: Flag) -> str:
    """Stripes are both light and dark, so they get a middle grey."""
    if not flag.stars:
        return "#94989e"
    _, green, _ = bytes.fromhex(flag.stars.colour[1:])
    return "#3c4047" if green > 160 else "#d4d6d9"


def _field(flag: Flag, cloth: _Cloth, change: int) -> list[Layer]:
    width, height = flag.size
    count = flag.stripes.count + change if flag.stripes else len(flag.bands)
    weights = flag.weights or (1,) * count
    unit = height / sum(weights)
    layers: list[Layer] = []
    for above, weight, colour in zip(accumulate(weights, initial=0), weights, cycle(flag.bands)):
        top = round(above * unit, 2)
        # Each band runs on under the next, so that no seam shows between them.
        band = svg.rect(0, top, width, min(1.5 * weight * unit, height - top), fill=colour)
        at_fly = (0.85 * width, top + weight * unit / 2)
        layers.append(cloth.element(band, *at_fly) if flag.stripes else cloth.place(band))
    return layers


def _canton_zoom(flag: Flag, change: int) -> float:
    """Resizes a canton to end on a stripe of the same colour as it does on the real flag."""
    if not (flag.stripes and flag.stripes.canton):
        return 1
    real, stretch = flag.stripes.canton, 1 + change / flag.stripes.count
    repeat = len(flag.bands)
    spanned = real + repeat * round(real * (stretch - 1) / repeat)
    return spanned / (real * stretch)


def _stars(flag: Flag, cloth: _Cloth, change: int) -> list[Element]:
    if not (stars := flag.stars):
        return []
    return [cloth.element(stars.markup(spot), spot.x, spot.y) for spot in stars.spots(change)]


def _pole(right: float, top: float) -> str:
    shaft = svg.rect(right - 18, top - 20, 18, _HEIGHT)
    return svg.group(shaft, svg.circle(right - 9, top - 30, 16), fill="url(#pole)")
