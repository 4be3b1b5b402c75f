"""The six illusions' figures.

Each takes a strength from 1 to 3, and a difference between its targets: 0 for the classic figure,
and otherwise a multiple of the least that is plain at 384 px. A positive one goes the way that the
illusion does. Random numbers are taken alike whatever these two are.
"""

import math
from dataclasses import dataclass
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.targets import (
    Disc,
    Segment,
    aligned,
    parallel,
    same_length,
    same_size,
    towards,
)

HEIGHT = 800

_SIZE_DIFFERENCE = 0.18
_TILT_DEGREES = 5
_SIDEWAYS_SHIFT = 40


@dataclass(frozen=True)
class Figure:
    targets: tuple[Disc | Segment, Disc | Segment]
    holds: bool
    behind: str = ""
    in_front: str = ""
    apart: tuple[Segment, Segment] | None = None
    """Where the targets alone would still be the illusion: the same two, laid out otherwise."""


def _middle(rng: Random) -> svg.Point:
    return 500 + rng.uniform(-20, 20), HEIGHT / 2 + rng.uniform(-20, 20)


def _sizes(mean: float, difference: float) -> tuple[float, float]:
    """First the one that the illusion enlarges. Both change, so that neither tells alone."""
    factor = math.sqrt(1 + _SIZE_DIFFERENCE * abs(difference))
    larger, smaller = mean * factor, mean / factor
    return (larger, smaller) if difference > 0 else (smaller, larger)


def ebbinghaus(rng: Random, strength: int, difference: float) -> Figure:
    (x, y), side, turn = _middle(rng), rng.choice((-1, 1)), rng.uniform(0, 60)
    radii = _sizes(rng.uniform(44, 50), difference)
    among_small = Disc((x + side * 290, y), radii[0])
    among_large = Disc((x - side * 185, y), radii[1])
    small, large = 32 - 6 * strength, 52 + 11 * strength
    rings = _ring(among_small, small, 6 + 2 * strength, turn) + _ring(among_large, large, 6, turn)
    return Figure((among_small, among_large), same_size(among_small, among_large), rings)


def _ring(target: Disc, radius: float, count: int, turn: float) -> str:
    clear_of_target = target.radius + radius + 12
    clear_of_each_other = (radius + 7) / math.sin(math.pi / count)
    distance = max(clear_of_target, clear_of_each_other)
    centres = (towards(target.centre, turn + 360 * i / count, distance) for i in range(count))
    return "".join(svg.circle(*centre, radius, stroke="none") for centre in centres)


def muller_lyer(rng: Random, strength: int, difference: float) -> Figure:
    (x, y), side = _middle(rng), rng.choice((-1, 1))
    lengths, gap = _sizes(rng.uniform(420, 500), difference), rng.uniform(140, 175)
    tailed = Segment((x, y + side * gap), lengths[0])
    headed = Segment((x, y - side * gap), lengths[1])
    spread, reach = 72 - 14 * strength, 65 + 18 * strength
    fins = _fins(tailed, spread, reach) + _fins(headed, 180 - spread, reach)
    return Figure((tailed, headed), same_length(tailed, headed), fins)


def _fins(shaft: Segment, degrees: float, reach: float) -> str:
    """`degrees` is measured from the direction that leads away from the shaft."""
    return "".join(
        svg.line(tip, towards(tip, outwards + side * degrees, reach))
        for tip, outwards in ((shaft.at(0), 180), (shaft.at(1), 0))
        for side in (-1, 1)
    )


def ponzo(rng: Random, strength: int, difference: float) -> Figure:
    x, y = _middle(rng)
    mean, gap = rng.uniform(190, 220), rng.uniform(170, 200)
    lengths = _sizes(mean, difference)
    far, near = Segment((x, y - gap), lengths[0]), Segment((x, y + gap), lengths[1])
    slope, half_width_at_far = 0.06 + 0.15 * strength, 0.58 * mean + 22
    rails = "".join(
        svg.line(
            *(
                (x + side * (half_width_at_far + slope * below), y - gap + below)
                for below in (-160, 2 * gap + 160)
            )
        )
        for side in (-1, 1)
    )
    return Figure((far, near), same_length(far, near), rails)


def zollner(rng: Random, strength: int, difference: float) -> Figure:
    (x, y), side = _middle(rng), rng.choice((-1, 1))
    length, gap, lean = rng.uniform(760, 820), rng.uniform(105, 135), rng.uniform(-8, 8)
    # A line seems to turn away from the hatching that crosses it.
    tilt, crossing = -side * difference * _TILT_DEGREES / 2, side * (66 - 14 * strength)
    upper = Segment(towards((x, y), lean - 90, gap), length, lean + tilt)
    lower = Segment(towards((x, y), lean + 90, gap), length, lean - tilt)
    hatching = _hatching(upper, crossing) + _hatching(lower, -crossing)
    return Figure((upper, lower), parallel(upper, lower), hatching)


def _hatching(line: Segment, degrees: float) -> str:
    count = 15
    centres = (line.at((index + 1) / (count + 1)) for index in range(count))
    return "".join(Segment(centre, 130, line.degrees + degrees).line() for centre in centres)


def poggendorff(rng: Random, strength: int, difference: float) -> Figure:
    (x, y), side = _middle(rng), rng.choice((-1, 1))
    degrees, length = side * rng.uniform(38, 46), rng.uniform(215, 245)
    half_bar = 30 + 28 * strength
    run = math.cos(math.radians(degrees))
    # The inner ends go a little under the bar, so that its edges cut them cleanly.
    reach = half_bar / run + length / 2 - 8
    drop = side * difference * _SIDEWAYS_SHIFT / run / 2
    left = Segment(towards((x, y - drop), degrees, -reach), length, degrees)
    right = Segment(towards((x, y + drop), degrees, reach), length, degrees)
    bar = svg.rect(x - half_bar, y - 350, 2 * half_bar, 700, fill="#8b8e94", stroke="none")
    return Figure((left, right), aligned(left, right), in_front=bar)


def vertical_horizontal(rng: Random, strength: int, difference: float) -> Figure:
    """The nearer the upright stands to the middle of the base, the longer it seems."""
    (x, y), side = _middle(rng), rng.choice((-1, 1))
    mean = rng.uniform(460, 540)
    tall, wide = _sizes(mean, difference)
    # With square caps, equal lines span a square, from whichever edges they are measured.
    upright = Segment((x + side * wide * (3 - strength) / 6, y), tall, 90, "square")
    base = Segment((x, y + tall / 2), wide, 0, "square")
    apart = (
        Segment((x - side * 40, y - 110), tall, 0, "square"),
        Segment((x + side * 40, y + 110), wide, 0, "square"),
    )
    return Figure((upright, base), same_length(upright, base), apart=apart)
