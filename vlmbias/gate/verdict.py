"""From results to a verdict, with its reason in a sentence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from vlmbias.core.result import Change, Result
from vlmbias.core.setup import Setup
from vlmbias.core.text import plural
from vlmbias.gate import checks, sample
from vlmbias.gate.changes import Rules
from vlmbias.gate.checks import Check, Status
from vlmbias.gate.paired import PairedTest, paired_tests
from vlmbias.run.folder import Ending

Verdict = Literal[Status, "shard"]
_WORST_FIRST: tuple[Status, ...] = ("incomplete", "fail", "inconclusive")
_EXIT_CODES: dict[Verdict, int] = {
    "pass": 0,
    "shard": 0,
    "fail": 1,
    "inconclusive": 1,
    "incomplete": 3,
}
_INTERRUPTED = 2
_REASONS_GIVEN = 2


@dataclass(frozen=True)
class Judgement:
    results: Sequence[Result]
    """Already compared with the baseline, by `Rules.compared`."""
    setup: Setup
    rules: Rules
    ending: Ending

    @cached_property
    def judged(self) -> list[Result]:
        return [result for result in sample.scored(self.results) if result.gated]

    @cached_property
    def tests(self) -> list[PairedTest]:
        """Without a baseline a run is paired with itself, to show what it could see."""
        baseline = self.rules.baseline
        if baseline and self.rules.compares:
            return paired_tests([r for r in self.judged if r.was], baseline.results)
        return paired_tests(self.judged, {result.id: result for result in self.judged})

    @cached_property
    def checks(self) -> list[Check]:
        complete = list(checks.completeness(self.results, self.ending, self.rules))
        if any(check.status != "pass" for check in complete):
            return complete
        return [*complete, *self._merits, *self._endings()]

    @property
    def verdict(self) -> Verdict:
        status = _worst(self.checks)
        return "shard" if status == "pass" and self.rules.shard else status

    @property
    def exit_code(self) -> int:
        return _INTERRUPTED if self.ending.interrupted else _EXIT_CODES[self.verdict]

    @cached_property
    def changes(self) -> Counter[Change]:
        return Counter(result.change for result in self.results if result.change)

    @cached_property
    def sentence(self) -> str:
        return " ".join(_as_sentence(part) for part in (self._reason(), *self._caveats()))

    @cached_property
    def _merits(self) -> list[Check]:
        rules, results = self.rules, self.judged
        if rules.shard or not results:
            return []
        found = list(checks.thresholds(results, rules))
        if rules.baseline and rules.compares:
            found += self._against(f"the baseline {rules.baseline.name}", rules.baseline.setup)
        elif not (found or rules.recording):
            found.append(checks.all_correct(results))
        return found

    def _against(self, baseline: str, before: Setup) -> Iterator[Check]:
        options = self.rules.options
        if options.gate == "strict":
            yield checks.none_lost(self.judged, baseline)
        else:
            yield from checks.none_worse(self.tests, baseline)
            yield from checks.within_tolerance(self.tests, options.tolerance)
        yield from checks.all_recorded(self.judged, baseline)
        if before.refused != self.setup.refused and not options.allow_different_settings:
            detail = f"the server refused greedy decoding in only one of this run and {baseline}"
            yield Check("same decoding", "inconclusive", detail)

    def _endings(self) -> Iterator[Check]:
        own = self.ending.own_tests
        if failed := [test.test for test in own if test.failure is not None]:
            yield Check(
                "own tests", "fail", f"{plural(len(failed), 'test')} failed, first {failed[0]}"
            )
        elif own:
            yield Check("own tests", "pass", f"{plural(len(own), 'test')} passed")
        if self.ending.at_first_failure:
            detail = "the run ended at a failure, before all cases were asked"
            yield Check("ran to the end", "fail", detail)

    def _reason(self) -> str:
        status, rules = _worst(self.checks), self.rules
        if status != "pass":
            reasons = [check.detail for check in self.checks if check.status == status]
            # The reasons for doubt are long, and mostly alike.
            given = 1 if status == "inconclusive" else _REASONS_GIVEN
            others = len(reasons) - given
            more = f". {plural(others, 'more check')} didn't pass" if others > 0 else ""
            return "; ".join(reasons[:given]) + more
        if rules.shard:
            part = "shard {} of {}".format(*rules.shard)
            return f"{part} has all its replies; `vlmbias merge` gives the verdict"
        tested = {test.name for test in self.tests}
        passed = [check.detail for check in self.checks[1:] if check.name not in tested]
        if rules.recording:
            passed.insert(0, f"recorded {plural(len(self.judged), 'case')}")
        elif rules.baseline and rules.options.gate == "stats":
            return f"no regression against the baseline {rules.baseline.name}: {'; '.join(passed)}"
        return "; ".join(passed)

    def _caveats(self) -> Iterator[str]:
        baseline, verdict = self.rules.baseline, self.verdict
        if self.rules.recording and verdict != "pass":
            yield "the answers were recorded" if self.can_be_recorded else "nothing was recorded"
        if verdict in ("shard", "incomplete"):
            return
        if self.changes["regressed"] and verdict == "pass" and self.rules.compares:
            yield f"{plural(self.changes['regressed'], 'single case')} regressed"
        if truncated := self._decisive_truncations():
            replies = plural(truncated, "truncated reply", "truncated replies")
            yield f"{replies} decided this: raise --max-tokens"
        if baseline and self.rules.compares:
            held = len(baseline.results)
            if (ran := sum(result.was is not None for result in self.judged)) < held:
                yield f"only {ran:,} of the baseline's {held:,} cases ran; {held - ran:,} didn't"

    @property
    def can_be_recorded(self) -> bool:
        return self.verdict != "incomplete" and not self.ending.at_first_failure

    def _decisive_truncations(self) -> int:
        before = self.rules.baseline.results if self.rules.baseline and self.rules.compares else {}
        cut = {
            r.id
            for r in self.judged
            if r.share("truncated") or before.get(r.id, r).share("truncated")
        }
        if not cut:
            return 0
        without = replace(self, results=[result for result in self.judged if result.id not in cut])
        return len(cut) if _worst(without._merits) != _worst(self._merits) else 0


def _worst(found: Sequence[Check]) -> Status:
    statuses = {check.status for check in found}
    return next((status for status in _WORST_FIRST if status in statuses), "pass")


def _as_sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
