"""The land around an animal. Behind the legs it is green or blue, which no leg is."""

import math
from dataclasses import dataclass
from functools import cache
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.animals import curves, shapes
from vlmbias.drawing.animals.species import Habitat
from vlmbias.drawing.colour import mix, vary
from vlmbias.drawing.scene import WIDTH

HEIGHT = 750
SHADE = "#12300f"
_STRIPS = 32


@dataclass(frozen=True)
class _Land:
    sky: str
    hills: str
    hill_height: float
    foliage: str
    bushes: int
    bush_size: float
    far_ground: str
    near_ground: str
    water: bool = False


_LANDS: dict[Habitat, _Land] = {
    "savanna": _Land("#93bde0", "#9fb2bd", 55, "#5d7a40", 12, 44, "#adc279", "#839e4b"),
    "meadow": _Land("#8dbbe6", "#8fb0a0", 70, "#456f3c", 18, 60, "#92b868", "#5b8f3b"),
    "forest": _Land("#a3c6dc", "#6f9a7c", 190, "#2c5430", 20, 170, "#78a257", "#4b7c38"),
    "mountain": _Land("#7fb0e2", "#8797ab", 210, "#587a55", 7, 36, "#9ab878", "#6d964e"),
    "oasis": _Land("#78b2e6", "#e3c48f", 130, "#6c8a4a", 5, 30, "#b3c888", "#8ca75c"),
    "lake": _Land("#a0c6e8", "#8fadb0", 50, "#4a7448", 20, 48, "#93bccb", "#5c93a6", water=True),
}


def _hills(colour: str, height: float, horizon: float, rng: Random) -> str:
    peaks = [(x, horizon - height * rng.uniform(0.25, 1)) for x in range(-125, WIDTH + 250, 125)]
    ridge = [(x, y) for x, y in curves.smooth(peaks, steps=4)]
    return svg.polygon([*ridge, (WIDTH, horizon + 2), (0, horizon + 2)], fill=colour)


@cache
def _crown(variant: int) -> str:
    """A leafy mound, about 200 wide and 100 high, that stands on y = 0."""
    rng = Random(variant)
    angles = [math.pi * step / 22 for step in range(23)]
    radii = [100 * rng.uniform(0.9, 1) - 5 * (step % 2) for step in range(23)]
    knots = [(r * math.cos(a), -r * math.sin(a)) for a, r in zip(angles, radii, strict=True)]
    return curves.path_data([[(x, y) for x, y in curves.smooth(knots, steps=3)]])


def _bushes(land: _Land, horizon: float, rng: Random) -> str:
    """From far, tall and pale to near, low and dark."""
    art = []
    for index in range(land.bushes):
        nearness = index / land.bushes
        size = land.bush_size / 100 * rng.uniform(0.6, 1.1) * (1.3 - 0.8 * nearness)
        foot = svg.coordinates([(rng.uniform(0, WIDTH), horizon + 2 + 14 * nearness)])
        tone = vary(mix(land.foliage, land.far_ground, 0.45 * (1 - nearness)), rng, 4)
        place = f"translate({foot}) scale({svg.number(size)})"
        art.append(svg.path(_crown(index % 4), fill=tone, transform=place))
    return "".join(art)


@cache
def _flecks(land: _Land) -> str:
    """Short grass or ripples, larger towards the viewer, and wide enough to slide sideways."""
    rng, flecks = Random(0), []
    for _ in range(70 if land.water else 130):
        nearness = rng.random() ** 0.6
        x, y, size = rng.uniform(0, WIDTH + 200), 380 + 385 * nearness, 3 + 13 * nearness
        tuft = [
            (-0.2, 0),
            (-0.6, -0.8),
            (0, -0.2),
            (0.1, -1.1),
            (0.25, -0.2),
            (0.8, -0.7),
            (0.4, 0),
        ]
        ripple = [(-4, 0), (0, -0.2), (4, 0)]
        flecks.append(
            [(x + dx * size, y + dy * size) for dx, dy in (ripple if land.water else tuft)]
        )
    colour = land.far_ground if land.water else mix(land.near_ground, SHADE, 0.15)
    return svg.path(curves.path_data(flecks), fill=colour)


def scenery(habitat: Habitat, rng: Random) -> str:
    land, horizon = _LANDS[habitat], rng.uniform(290, 350)
    sky, hills = vary(land.sky, rng, 7), vary(land.hills, rng, 5)
    haze = mix(sky, "#eef6f4", 0.7)
    ground = vary(land.far_ground, rng, 3), vary(land.near_ground, rng, 4)
    return "".join(
        [
            shapes.blend((0, 0, WIDTH, horizon), (sky, haze), _STRIPS),
            _hills(mix(hills, haze, 0.45), land.hill_height * 1.3, horizon, rng),
            _hills(hills, land.hill_height * 0.7, horizon, rng),
            shapes.blend((0, horizon, WIDTH, HEIGHT), ground, _STRIPS),
            _bushes(land, horizon, rng),
            svg.group(_flecks(land), transform=f"translate({-rng.randrange(200)})"),
        ]
    )
