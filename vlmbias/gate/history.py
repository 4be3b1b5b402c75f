"""Several versions side by side, and where each case first broke."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vlmbias.baselines.baseline import Baseline
from vlmbias.gate import sample
from vlmbias.gate.figures import Figures


@dataclass(frozen=True)
class History:
    versions: Sequence[Baseline]

    @property
    def names(self) -> list[str]:
        return [version.name for version in self.versions]

    @cached_property
    def shared(self) -> list[str]:
        """Figures are of the cases that every version has, or they couldn't be compared."""
        *earlier, last = self.versions
        return [name for name in last.results if all(name in each.results for each in earlier)]

    @cached_property
    def figures(self) -> dict[str, list[Figures]]:
        """By domain, and then overall: one for each version."""
        last = self.versions[-1].results
        cases = sample.in_main_condition([last[name] for name in self.shared])
        groups = sample.grouped(cases, sample.domain_namer(cases)) | {"all domains": cases}
        return {
            name: [Figures([each.results[case.id] for case in group]) for each in self.versions]
            for name, group in groups.items()
        }

    @cached_property
    def first_broken(self) -> dict[str, str]:
        """Each case that was once correct and then wasn't, with the version where that began."""
        was_correct: set[str] = set()
        broken: dict[str, str] = {}
        for version in self.versions:
            for name, result in version.results.items():
                if result.outcome == "correct":
                    was_correct.add(name)
                elif name in was_correct:
                    broken.setdefault(name, version.name)
        return broken
