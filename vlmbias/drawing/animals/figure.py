"""A whole scene: an animal, with any number of legs, in its habitat."""

from dataclasses import dataclass
from functools import cache
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.animals import leg_art, shapes
from vlmbias.drawing.animals.leg import profile
from vlmbias.drawing.animals.scenery import HEIGHT, SHADE, scenery
from vlmbias.drawing.animals.species import GROUND, Legs, Species, catalogue
from vlmbias.drawing.animals.stance import Placed, stance
from vlmbias.drawing.scene import WIDTH, Element, Layer, Scene

FAMILIAR_LEGS = {"birds": 2, "mammals": 4}

# Black and white legs must both show on it.
_BARE_GROUND = "#8fb4cc"
_MARKED_LEVEL = 0.6


@dataclass(frozen=True)
class _View:
    """From a species' coordinates to the scene's."""

    scale_x: float
    scale_y: float
    x: float
    y: float

    def point(self, x: float, y: float) -> svg.Point:
        return self.x + self.scale_x * x, self.y + self.scale_y * y

    def show(self, *art: str) -> str:
        matrix = " ".join(map(svg.number, (self.scale_x, 0, 0, self.scale_y, self.x, self.y)))
        return svg.group(*art, transform=f"matrix({matrix})")


def _view(rng: Random) -> _View:
    scale = rng.randint(94, 102) / 100
    scale_x = scale * rng.choice((-1, 1))
    centre, ground = WIDTH / 2 + rng.uniform(-15, 15), GROUND + rng.uniform(0, 18)
    return _View(scale_x, scale, centre - scale_x * WIDTH / 2, ground - scale * GROUND)


@cache
def _artwork(name: str) -> tuple[str, str, str]:
    """The body, what hangs over the legs, and the head: slow to paint, and alike in every scene."""
    species, rng = catalogue()[name], Random(name)
    return (
        shapes.paint("body", species.body, rng),
        shapes.paint("over", species.over_legs, rng),
        shapes.paint_head(species.head, rng),
    )


def _head_pose(species: Species, rng: Random) -> str:
    tilt, head = svg.number(rng.uniform(-9, 7)), species.head
    return f"translate({svg.coordinates([head.at])}) rotate({tilt}) scale({head.scale})"


def _leg_layers(placed: Placed, view: _View) -> list[Layer]:
    """Only the free leg is the element: thighs overlap, and would merge without the body."""
    leg, belly = placed.leg, placed.leg.kind.belly
    slant = round(placed.swing / (GROUND - belly), 2)
    shift = placed.x - slant * belly
    pose = f"matrix(1 0 {svg.number(slant)} 1 {svg.number(shift)} 0)"
    x, y = profile(leg).across(leg.height(_MARKED_LEVEL), 0.5)
    free_leg = view.show(svg.group(leg_art.free_leg(leg), transform=pose))
    return [
        Element(free_leg, *view.point(x + slant * y + shift, y)),
        view.show(svg.group(leg_art.thigh(leg), transform=pose)),
    ]


def _shadow(kind: Legs) -> str:
    centre, reach = (kind.hip + kind.shoulder) / 2, (kind.shoulder - kind.hip) / 2 + 150
    rings = (svg.ellipse(centre, GROUND, reach * size, 24 * size) for size in (1, 0.85, 0.65))
    return svg.group(*rings, fill=SHADE, fill_opacity=0.09)


def draw(name: str, rng: Random, change: int) -> Scene:
    species = catalogue()[name]
    land = scenery(rng.choice(species.habitats), rng)
    view, head_pose = _view(rng), _head_pose(species, rng)
    legs = stance(species, FAMILIAR_LEGS[species.group] + change, rng)
    body, over_legs, head = _artwork(name)

    behind: list[Layer] = [land, view.show(_shadow(species.legs))]
    in_front: list[Layer] = [view.show(body)]
    for placed in legs:
        under_body = placed.leg.far or species.group == "birds"
        (behind if under_body else in_front).extend(_leg_layers(placed, view))
    in_front.append(view.show(over_legs, svg.group(head, transform=head_pose)))
    return Scene(HEIGHT, behind + in_front, bare_ground=_BARE_GROUND)
