"""Results weighted so that each domain counts the same, and gathered by picture."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from vlmbias.core.case import CONDITIONS, Facts
from vlmbias.core.linking import leaders
from vlmbias.core.result import Result
from vlmbias.gate.statistics import interval

Score = Callable[[Result], float]


@dataclass(frozen=True)
class Rate:
    value: float
    low: float
    high: float


class Sample:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self._domains = [(result.source, result.domain) for result in results]
        self._sizes = Counter(self._domains)
        self._weights = [1 / (self._sizes[d] * len(self._sizes)) for d in self._domains]

    def __bool__(self) -> bool:
        return bool(self.results)

    def narrowed(self, choose: Callable[[Sequence[Result]], Sequence[Result]]) -> Sample:
        chosen = choose(self.results)
        return self if len(chosen) == len(self.results) else Sample(chosen)

    @cached_property
    def _pictures(self) -> list[tuple[str, str]]:
        named = [((r.source, r.picture), r.image.pixels if r.image else r.id) for r in self.results]
        leader = leaders(named)
        return [leader[picture] for picture, _ in named]

    @cached_property
    def picture_weights(self) -> list[float]:
        return self.by_picture([1.0] * len(self.results))

    @property
    def typical_weight(self) -> float:
        """Of the picture that a change of a given size most likely comes from."""
        return math.fsum(weight * weight for weight in self.picture_weights)

    def by_picture(self, values: Iterable[float]) -> list[float]:
        """Each picture's part in the mean of these values, which go with the results in order."""
        sums: dict[tuple[str, str], float] = defaultdict(float)
        for picture, weight, value in zip(self._pictures, self._weights, values, strict=True):
            sums[picture] += weight * value
        return list(sums.values())

    def mean(self, score: Score) -> float | None:
        return self._mean(list(map(score, self.results)))[0] if self else None

    def rate(self, score: Score) -> Rate | None:
        if not self:
            return None
        scores = list(map(score, self.results))
        value, means = self._mean(scores)
        pulls = self.by_picture(s - means[d] for s, d in zip(scores, self._domains, strict=True))
        return Rate(value, *interval(value, self.picture_weights, pulls, len(scores), len(means)))

    def _mean(self, scores: Sequence[float]) -> tuple[float, dict[tuple[str, str], float]]:
        totals: dict[tuple[str, str], float] = defaultdict(float)
        for domain, score in zip(self._domains, scores, strict=True):
            totals[domain] += score
        means = {domain: total / self._sizes[domain] for domain, total in totals.items()}
        return math.fsum(means.values()) / len(means), means


def correct(result: Result) -> float:
    return result.share("correct")


def biased(result: Result) -> float:
    return result.share("biased")


def unanswered(result: Result) -> float:
    return result.share("no_answer") + result.share("truncated")


def grouped[F: Facts, Key: Hashable](
    cases: Iterable[F], key: Callable[[F], Key]
) -> dict[Key, list[F]]:
    groups: dict[Key, list[F]] = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return dict(groups)


def domain_namer(cases: Iterable[Facts]) -> Callable[[Facts], str]:
    """Where two sources have a domain of one name, each is named with its source."""
    sources = Counter(domain for domain, _ in {(case.domain, case.source) for case in cases})
    return lambda c: c.domain if sources[c.domain] == 1 else f"{c.domain} ({c.source})"


def in_main_condition[F: Facts](cases: Sequence[F]) -> list[F]:
    """The plain ones, where several conditions ran."""
    present = {case.condition for case in cases}
    main = next((condition for condition in CONDITIONS if condition in present), None)
    return [case for case in cases if case.condition == main]


def counted[F: Facts](cases: Iterable[F]) -> list[F]:
    """The cases that accuracy and bias rate are about."""
    return [case for case in cases if case.kind == "count" and not case.control]


def with_familiar_answer[F: Facts](cases: Iterable[F]) -> list[F]:
    """No other case can be biased, so others would only thin the bias rate."""
    return [case for case in cases if case.bias is not None]


def identified[F: Facts](cases: Iterable[F]) -> list[F]:
    return [case for case in cases if case.kind == "identify" and not case.control]


def controls[F: Facts](cases: Iterable[F]) -> list[F]:
    return [case for case in cases if case.control]


def scored(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.outcome != "error"]
