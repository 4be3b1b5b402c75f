"""How far one set of results lies from another, with a 95% interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from vlmbias.core.result import Result
from vlmbias.gate.sample import Rate, Sample, Score, grouped
from vlmbias.gate.statistics import lower_bound


@dataclass(frozen=True)
class Difference(Rate):
    paired: bool


def difference(results: Sequence[Result], reference: Sequence[Result], score: Score) -> Difference:
    """Picture by picture where each has a partner in `reference`: itself, or else its twin."""
    groups = grouped(reference, lambda result: (result.source, result.picture))
    before = {picture: fmean(map(score, part)) for picture, part in groups.items()}
    partners = [r.picture if (r.source, r.picture) in before else r.twin or "" for r in results]
    pairs = list(zip(results, partners, strict=True))
    if not all((result.source, partner) in before for result, partner in pairs):
        return _unpaired(results, reference, score)
    # Pictures with one partner rise and fall with it, so they count as one.
    sample = Sample([result.model_copy(update={"picture": partner}) for result, partner in pairs])
    gains = sample.by_picture(score(r) - before[r.source, r.picture] for r in sample.results)
    low = lower_bound(gains, sample.typical_weight, alpha=0.025)
    high = -lower_bound([-gain for gain in gains], sample.typical_weight, alpha=0.025)
    return Difference(math.fsum(gains), max(-1.0, low), min(1.0, high), paired=True)


def _unpaired(results: Sequence[Result], reference: Sequence[Result], score: Score) -> Difference:
    """Newcombe's interval, from the two rates' own."""
    new, old = Sample(results).rate(score), Sample(reference).rate(score)
    assert new
    assert old
    value = new.value - old.value
    low = value - math.hypot(new.value - new.low, old.high - old.value)
    high = value + math.hypot(new.high - new.value, old.value - old.low)
    return Difference(value, low, high, paired=False)
