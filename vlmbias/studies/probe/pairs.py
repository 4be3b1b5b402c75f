"""The probe's pictures: as many changed as unchanged, and alike in all else."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from vlmbias.core.case import Case
from vlmbias.core.errors import UsageError
from vlmbias.core.linking import leaders
from vlmbias.gate.sample import grouped
from vlmbias.sources.load import load_cases
from vlmbias.sources.source import Loaded

FEWEST_FAMILIES = 10


@dataclass(frozen=True)
class Pairs:
    domain: str
    change: int
    loaded: Loaded
    cases: list[Case]
    """A changed picture's case, its twin's, and so on in turn."""

    def families(self) -> list[str]:
        """For each case, a name that it shares with all that must be on its side of a split."""
        names = [changed.twin or "" for changed in self.cases[::2] for _ in range(2)]
        leader = leaders(zip(names, (case.image.content for case in self.cases), strict=True))
        return [leader[name] for name in names]


def find_pairs(sources: Sequence[str], seed: int, domain: str | None, size: int | None) -> Pairs:
    loaded = load_cases(sources, seed)
    domain = domain or _default_domain(loaded.cases)
    found = _paired(loaded.cases, domain)
    if not found:
        raise UsageError(
            f"the probe needs counting cases with a twin that is asked the same, and {domain} has "
            "none. The built-in cases have them in every domain but illusions"
        )
    # With more on one side and fewer on the other, no plane could part changed from unchanged.
    changes = Counter(changed.size_of_change or 0 for changed, _ in found)
    change = max(changes, key=lambda each: (changes[each], each == 1))
    families = _families(found, change)
    for extra in count(1):
        if size is None or len(families) >= size or tuple(sources) != ("builtin",):
            break
        more = [_of_seed(case, seed + extra) for case in load_cases(sources, seed + extra).cases]
        families += _families(_paired(more, domain), change)
    pairs = Pairs(domain, change, loaded, [case for each in families[:size] for case in each])
    if len(set(pairs.families())) < FEWEST_FAMILIES:
        raise UsageError(
            f"the probe needs {FEWEST_FAMILIES} pairs of pictures or more that have no image in "
            f"common, and has {len(set(pairs.families()))} in {domain}"
        )
    return pairs


def _default_domain(cases: Sequence[Case]) -> str:
    domains = list(dict.fromkeys(case.domain for case in cases))
    if "animals" in domains or len(domains) == 1:
        return "animals" if "animals" in domains else domains[0]
    raise UsageError(f"pass --domain, with one of {', '.join(domains)}")


def _paired(cases: Sequence[Case], domain: str) -> list[tuple[Case, Case]]:
    asked = [c for c in cases if c.domain == domain and c.kind == "count" and c.wording != "q2"]
    # The same words on both, or the probe could read the label from the question.
    twins = {(c.source, c.picture, c.prompt, c.width): c for c in asked if c.control}
    keyed = ((c, (c.source, c.twin or "", c.prompt, c.width)) for c in asked if c.size_of_change)
    return [(case, twins[key]) for case, key in keyed if key in twins]


def _families(pairs: Sequence[tuple[Case, Case]], change: int) -> list[list[Case]]:
    """Each twin's case once, with one changed picture's."""
    by_twin = {twin.id: (case, twin) for case, twin in pairs if case.size_of_change == change}
    cases = [case for pair in by_twin.values() for case in pair]
    return list(grouped(cases, lambda case: (case.source, case.twin or case.picture)).values())


def _of_seed(case: Case, seed: int) -> Case:
    names = ("id", "picture", "twin")
    renamed = {name: f"{value}-seed{seed}" for name in names if (value := getattr(case, name))}
    return case.model_copy(update=renamed)
