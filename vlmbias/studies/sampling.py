"""The same pictures for every arm."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, islice, zip_longest

from vlmbias.core.base import digest
from vlmbias.core.case import Case
from vlmbias.gate.sample import counted, grouped

_Picture = tuple[str, str]


def changed_sample(cases: Sequence[Case], size: int | None) -> list[Case]:
    """The counting cases of so many changed pictures, taken from each domain in turn."""
    changed = counted(cases)
    turns = zip_longest(*(_shuffled(part) for part in _by_domain(changed).values()))
    return _of(changed, set(islice(filter(None, chain.from_iterable(turns)), size)))


def counterparts(sample: Sequence[Case], cases: Sequence[Case], *, unchanged: bool) -> list[Case]:
    """The sample's pictures in another condition, or their twins.

    Where a source doesn't say which those are, as many others of the same domain.
    """
    wanted = {(case.source, case.twin if unchanged else case.picture) for case in sample}
    sizes = Counter(domain for domain, _ in {((c.source, c.domain), c.picture) for c in sample})
    candidates = [case for case in cases if case.kind == "count" and case.control == unchanged]
    found: list[Case] = []
    for domain, part in _by_domain(candidates).items():
        pictures = _shuffled(part)
        found += _of(part, wanted.intersection(pictures) or set(pictures[: sizes[domain]]))
    return found


def _by_domain(cases: Sequence[Case]) -> dict[tuple[str, str], list[Case]]:
    return grouped(cases, lambda case: (case.source, case.domain))


def _shuffled(cases: Sequence[Case]) -> list[_Picture]:
    return sorted({(case.source, case.picture) for case in cases}, key=lambda name: digest(*name))


def _of(cases: Sequence[Case], pictures: Collection[object]) -> list[Case]:
    return [case for case in cases if (case.source, case.picture) in pictures]
