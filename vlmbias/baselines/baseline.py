"""A baseline in memory: graded answers, and what they were taken with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vlmbias.core.case import Facts
from vlmbias.core.errors import UsageError, listed
from vlmbias.core.image import SentImage
from vlmbias.core.result import Result
from vlmbias.core.setup import Setup
from vlmbias.core.text import plural


@dataclass(frozen=True)
class Baseline:
    name: str
    setup: Setup
    results: Mapping[str, Result]

    def difference(self, case: Facts, image: SentImage | None) -> str | None:
        """How this case differs from the baseline's of the same id."""
        before = self.results.get(case.id)
        if before is None:
            return None
        if image and before.image and image.pixels != before.image.pixels:
            return "its pixels differ"
        for fact in ("prompt", "truth", "bias"):
            if (old := getattr(before, fact)) != (new := getattr(case, fact)):
                return f"its {fact} was {old!r} and is {new!r}"
        return None

    def require_same_settings(self, setup: Setup) -> None:
        if problems := setup.settings.differences(self.setup.settings):
            raise UsageError(
                listed(f"the baseline {self.name} was taken with other settings:", problems)
                + "\nPass the same ones, or --allow-different-settings"
            )

    def require_same_cases(self, cases: Sequence[tuple[Facts, SentImage | None]]) -> None:
        differing = ((case.id, self.difference(case, image)) for case, image in cases)
        if problems := [f"{name}: {how}" for name, how in differing if how]:
            heading = (
                f"the baseline {self.name} has {plural(len(problems), 'case')} in another form:"
            )
            raise UsageError(
                listed(heading, problems, 10)
                + "\nUse the cases that it was taken on, or record it again with --snapshot-update"
            )

    def require_no_mixing(self, setup: Setup, recorded: Sequence[str]) -> None:
        """What an update leaves in place must come from the same model as what it adds."""
        kept = len(self.results.keys() - set(recorded))
        problems = setup.settings.differences(self.setup.settings)
        if setup.model != self.setup.model:
            problems.append(f"model: {self.setup.model} before, {setup.model} now")
        elif setup.weights is not None and setup.weights != self.setup.weights:
            problems.append(f"weights: {self.setup.weights!r} before, {setup.weights!r} now")
        if kept and problems:
            heading = (
                f"the baseline {self.name} would keep {plural(kept, 'answer')} of another setup:"
            )
            raise UsageError(
                listed(heading, problems)
                + "\nSelect all of its cases, name another --baseline, or delete its folder"
            )
