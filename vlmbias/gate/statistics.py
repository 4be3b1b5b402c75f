"""Intervals and tests in which the picture, and not the row, is the unit."""

import math
from collections.abc import Sequence
from statistics import NormalDist

_Z_95 = NormalDist().inv_cdf(0.975)
_STEPS = 2**14


def z_score(alpha: float) -> float:
    return NormalDist().inv_cdf(1 - alpha)


def interval(
    value: float, weights: Sequence[float], sums: Sequence[float], rows: int, domains: int = 1
) -> tuple[float, float]:
    """Wilson's 95% interval, at the number of independent rows that these pictures are worth.

    A picture has a weight in the mean, and `sums` holds its pull away from its domain's mean.
    """
    pictures = 1 / math.fsum(weight * weight for weight in weights)
    variance = math.fsum(pull * pull for pull in sums)
    worth = pictures
    # A few pictures that happen to agree must not pass for many rows.
    if (freedom := len(weights) - domains) >= 9 and variance > 1e-15:
        variance *= len(weights) / freedom
        worth = min(max(value * (1 - value) / variance, pictures), rows)
    shrink = _Z_95**2 / worth
    centre = (value + shrink / 2) / (1 + shrink)
    half = math.sqrt(shrink * max(0.0, value * (1 - value)) + shrink**2 / 4) / (1 + shrink)
    return max(0.0, min(value, centre - half)), min(1.0, max(value, centre + half))


def sign_flip_p(changes: Sequence[float]) -> float:
    """The chance of a sum this low or lower, were each change as likely to go up as down."""
    moved = [change for change in changes if abs(change) > 1e-12]
    if not any(change < 0 for change in moved):
        return 1.0
    import numpy as np

    sizes = _whole_sizes([abs(change) for change in moved])
    risen = sum(size for size, change in zip(sizes, moved, strict=True) if change > 0)
    # chance[s]: that the changes which go up add up to s. Higher sums don't matter.
    chance = np.zeros(risen + 1)
    chance[0] = 1.0
    for size in sizes:
        chance[size:] += chance[: max(0, len(chance) - size)].copy()
        chance /= 2
    return min(1.0, float(chance.sum()))


def _whole_sizes(sizes: Sequence[float]) -> list[int]:
    """Exact multiples of a common step where there is one, and otherwise finely rounded."""
    steps = max(_STEPS, 4 * len(sizes))
    least, total = min(sizes), math.fsum(sizes)
    distinct = set(sizes)
    for parts in range(1, min(1000, int(steps * least / total)) + 1):
        scale = parts / least
        if all(abs(size * scale - round(size * scale)) < 1e-7 for size in distinct):
            break
    else:
        scale = steps / total
    return [max(1, round(size * scale)) for size in sizes]


def lower_bound(
    changes: Sequence[float], weight: float, more: float = 1.0, alpha: float = 0.05
) -> float:
    """The one-sided bound on the changes' sum; with `more` times the pictures, if given.

    Few changes make a normal bound too hopeful, so it is widened by pictures of the given weight,
    as Gehrels' approximation widens the upper limit of a Poisson count.
    """
    z, weight = z_score(alpha), weight / more
    variance = math.fsum(change * change for change in changes) / more + weight**2
    return math.fsum(changes) - z * math.sqrt(variance) - weight * (z * z + 2) / 3


def smallest_visible_drop(changes: Sequence[float], weight: float, alpha: float) -> float | None:
    """What a test at this level can tell from the noise. None: not even a fall to zero."""
    pictures_needed = math.ceil(math.log2(1 / alpha))
    noise = math.sqrt(math.fsum(change * change for change in changes))
    drop = max(pictures_needed * weight, z_score(alpha) * noise)
    return drop if drop <= 1 + 1e-9 else None
