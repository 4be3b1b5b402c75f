"""Where the legs go. They are packed by their outlines, so no two can touch."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from random import Random

from vlmbias.drawing.animals.leg import LEVELS, End, Leg, extents
from vlmbias.drawing.animals.species import Legs, Species

GAP = 13
"""The least daylight between two legs: five pixels at the smallest width."""

# How many legs stand at the hip, under the belly and at the shoulder.
_CLUSTERS = {
    3: ((1, 0, 2), (2, 0, 1)),
    4: ((2, 0, 2),),
    5: ((2, 1, 2), (3, 0, 2), (2, 0, 3)),
    6: ((2, 2, 2), (3, 0, 3)),
}


@dataclass(frozen=True)
class Placed:
    leg: Leg
    swing: float
    """How far the foot is ahead of where it would stand upright."""
    x: float = 0


def _clearance(behind: Placed, ahead: Placed) -> float:
    """The least distance between the two legs' tops that leaves GAP all the way down."""
    closing = (behind.swing - ahead.swing) / LEVELS
    levels = enumerate(zip(extents(behind.leg), extents(ahead.leg), strict=True))
    return GAP + max(front - back + closing * level for level, ((_, front), (back, _)) in levels)


def _spaced(legs: list[Placed], start: float, distances: list[float]) -> list[Placed]:
    tops = accumulate(distances, initial=start)
    return [replace(leg, x=x) for leg, x in zip(legs, tops, strict=True)]


def _clearances(legs: list[Placed]) -> list[float]:
    return [_clearance(*pair) for pair in pairwise(legs)]


def _fan(index: int, count: int) -> float:
    """From -1 for the last of a group of legs to 1 for the first."""
    return 2 * index / (count - 1) - 1 if count > 1 else 0


def _bird(kind: Legs, count: int, rng: Random) -> list[Placed]:
    stride, near = rng.uniform(26, 36) * (count - 1) + 12, rng.randrange(2)
    legs = [
        Placed(
            Leg(kind, "hind", rng.choice((0, -7)), far=index % 2 != near),
            stride * _fan(index, count) + rng.uniform(-6, 6),
        )
        for index in range(count)
    ]
    distances = [distance + 6 for distance in _clearances(legs)]
    return _spaced(legs, kind.hip - sum(distances) / 2, distances)


def _cluster(kind: Legs, end: End, count: int, stride: float, rng: Random) -> list[Placed]:
    # The outermost leg is on the near side, where its thigh continues the body's outline.
    near = 0 if end == "hind" else (count - 1) % 2
    lean = rng.uniform(2, 16) if end == "hind" else rng.uniform(-10, 6)
    bends = (0, -5) if end == "hind" else (0, 9)
    return [
        Placed(
            Leg(kind, end, rng.choice(bends), far=index % 2 != near),
            lean + stride * _fan(index, count) * rng.uniform(0.7, 1.1),
        )
        for index in range(count)
    ]


def _fanned(legs: list[Placed], share: float) -> list[Placed]:
    """The legs moved `share` of the way to an even fan, which takes the least room."""
    return [
        replace(leg, swing=leg.swing + (50 * _fan(index, len(legs)) - leg.swing) * share)
        for index, leg in enumerate(legs)
    ]


def _mammal(kind: Legs, count: int, rng: Random) -> list[Placed]:
    stride = rng.uniform(18, 42)
    hind, middle, fore = rng.choice(_CLUSTERS[count])
    walking = (
        _cluster(kind, "hind", hind, stride, rng)
        + _cluster(kind, "fore", middle, stride, rng)
        + _cluster(kind, "fore", fore, stride, rng)
    )
    for share in (0, 0.25, 0.5, 0.75, 1):
        legs = _fanned(walking, share)
        distances = _clearances(legs)
        spare = kind.shoulder - kind.hip - sum(distances)
        if spare >= 4 * count:
            break
    if spare < 0:
        return _spaced(legs, kind.hip + spare / 2, distances)
    breaks = (hind, hind + middle)
    weights = [1 if index in breaks else 0.02 for index in range(1, count)]
    extras = [spare * weight / sum(weights) for weight in weights]
    return _spaced(legs, kind.hip, [a + b for a, b in zip(distances, extras, strict=True)])


def stance(species: Species, count: int, rng: Random) -> list[Placed]:
    """`count` legs, from the tail to the head."""
    return (_bird if species.group == "birds" else _mammal)(species.legs, count, rng)
