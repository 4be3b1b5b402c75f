"""A run's figures: overall, and broken down."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from vlmbias.core.case import Facts
from vlmbias.core.result import Outcome, Result
from vlmbias.gate import sample
from vlmbias.gate.sample import Rate, Sample, biased, correct, grouped


@dataclass(frozen=True)
class Figures:
    """Of scored results in one condition. Each figure is worked out when first wanted."""

    results: Sequence[Result]

    @cached_property
    def counted(self) -> Sample:
        return Sample(sample.counted(self.results))

    @cached_property
    def accuracy(self) -> Rate | None:
        return self.counted.rate(correct)

    @cached_property
    def bias_rate(self) -> Rate | None:
        return self.counted.narrowed(sample.with_familiar_answer).rate(biased)

    @cached_property
    def strict_accuracy(self) -> float | None:
        """The paper's way: an answer outside brackets is wrong."""
        return self.counted.mean(lambda result: result.strictly_correct)

    @cached_property
    def no_answer(self) -> float | None:
        return self.counted.mean(sample.unanswered)

    @cached_property
    def identification(self) -> Rate | None:
        return Sample(sample.identified(self.results)).rate(correct)

    @cached_property
    def controls(self) -> Rate | None:
        return Sample(sample.controls(self.results)).rate(correct)

    @cached_property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(result.outcome for result in self.results)

    def by(self, name: Callable[[Facts], str]) -> dict[str, Figures]:
        groups = grouped(self.results, name)
        return {key: Figures(results) for key, results in groups.items() if key}

    @cached_property
    def subdomains(self) -> dict[str, Figures]:
        return self.by(lambda case: case.subdomain)

    @cached_property
    def sizes_of_change(self) -> dict[str, Figures]:
        sized = (result for result in self.counted.results if result.size_of_change)
        groups = grouped(sized, lambda result: result.size_of_change or 0)
        return {f"{size:+d}": Figures(groups[size]) for size in sorted(groups)}


def self_disagreement(results: Sequence[Result]) -> float | None:
    """The chance that two askings of one case get different answers."""
    chances = []
    for result in results:
        if (times := len(result.draws)) > 1:
            alike = sum(same * (same - 1) for same in Counter(result.draws).values())
            chances.append(1 - alike / (times * (times - 1)))
    return sum(chances) / len(chances) if chances else None
