"""The statistical gate: one paired test for each thing that could have got worse."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from vlmbias.core.result import Result
from vlmbias.gate import sample, statistics
from vlmbias.gate.sample import Sample, biased, correct

ALPHA = 0.05
OVERALL = "accuracy"


@dataclass(frozen=True)
class PairedTest:
    name: str
    sample: Sample
    before: Mapping[str, Result]
    tests_in_all: int
    in_overall: bool = False
    """Its cases count towards the overall accuracy."""
    of_bias: bool = False

    @cached_property
    def values(self) -> tuple[float, float]:
        score = biased if self.of_bias else correct
        old = self.sample.mean(lambda result: score(self.before[result.id]))
        return old or 0.0, self.sample.mean(score) or 0.0

    @cached_property
    def gains(self) -> list[float]:
        """By picture; above zero is better."""
        score, sign = (biased, -1) if self.of_bias else (correct, 1)
        results = self.sample.results
        return self.sample.by_picture(sign * (score(r) - score(self.before[r.id])) for r in results)

    @cached_property
    def p_value(self) -> float:
        return statistics.sign_flip_p(self.gains)

    @property
    def alpha(self) -> float:
        return ALPHA / self.tests_in_all

    @property
    def got_worse(self) -> bool:
        return self.p_value <= self.alpha

    @property
    def smallest_visible_drop(self) -> float | None:
        return statistics.smallest_visible_drop(self.gains, self.sample.typical_weight, self.alpha)

    @property
    def any_loss(self) -> bool:
        return any(gain < -1e-12 for gain in self.gains)

    def bound(self, more: float = 1.0) -> float:
        return statistics.lower_bound(self.gains, self.sample.typical_weight, more)

    def pictures_to_settle(self, tolerance: float) -> int:
        """About how many more would show the drop, or rule it out, if they moved as these did."""
        noise = math.sqrt(math.fsum(gain * gain for gain in self.gains))
        needed = statistics.z_score(self.alpha) * noise
        more = 1.05
        while self.bound(more) <= -tolerance and -sum(self.gains) * math.sqrt(more) < needed:
            more *= 1.05
        pictures = math.ceil((more - 1) * len(self.gains))
        return round(pictures, min(0, 2 - len(str(pictures))))


def paired_tests(results: Sequence[Result], before: Mapping[str, Result]) -> list[PairedTest]:
    """`results` are scored, and all in `before`."""
    parts = [(name, Sample(part), inside) for name, part, inside in _parts(results) if part]
    overall = (part for name, part, _ in parts if name == OVERALL)
    with_bias = [known for part in overall if (known := part.narrowed(sample.with_familiar_answer))]
    in_all = len(parts) + len(with_bias)
    return [PairedTest(name, part, before, in_all, inside) for name, part, inside in parts] + [
        PairedTest("bias rate", part, before, in_all, of_bias=True) for part in with_bias
    ]


def in_domain(name: str) -> str:
    return f"accuracy in {name}"


def _parts(results: Sequence[Result]) -> Iterator[tuple[str, list[Result], bool]]:
    main = sample.in_main_condition(results)
    counted = sample.counted(main)
    yield OVERALL, counted, True
    domains = sample.grouped(counted, sample.domain_namer(results))
    if len(domains) > 1:
        yield from ((in_domain(name), part, True) for name, part in domains.items())
    yield "accuracy on identification", sample.identified(main), False
    yield "accuracy on the controls", sample.controls(main), False
    for condition, part in sample.grouped(results, lambda result: result.condition).items():
        if condition != main[0].condition:
            yield f"accuracy in the {condition} condition", part, False
