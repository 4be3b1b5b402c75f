"""The checks that a verdict rests on. Each becomes a test item."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from vlmbias.core.result import Result
from vlmbias.core.text import percent, plural, points
from vlmbias.gate import sample
from vlmbias.gate.changes import Rules
from vlmbias.gate.figures import Figures
from vlmbias.gate.paired import OVERALL, PairedTest
from vlmbias.run.folder import Ending

_FEW = 0.05
_ROUNDING = 1e-9
Status = Literal["pass", "fail", "inconclusive", "incomplete"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


def completeness(results: Sequence[Result], ending: Ending, rules: Rules) -> Iterator[Check]:
    errors = Counter(result.error for result in results if result.outcome == "error")
    lacking = f"{errors.total():,} of {plural(len(results), 'case')} got no reply"
    if ending.interrupted:
        problem = f"the run was interrupted, and {lacking}; --resume asks the rest"
    elif ending.stopped:
        problem = f"the run stopped: {ending.stopped.splitlines()[0]}"
    elif errors:
        cause = (errors.most_common(1)[0][0] or "")[:200]
        problem = f"{lacking} ({'most often: ' * (len(errors) > 1)}{cause}); --resume asks again"
    else:
        problem = "" if results or ending.own_tests else "no case was asked"
    yield Check(
        "complete", "incomplete" if problem else "pass", problem or "every case got a reply"
    )
    replies = sample.scored(results)
    truncated = sum(result.share("truncated") for result in replies) / max(1, len(replies))
    # A shard's share says little of the whole, and the merge will check that.
    if truncated > _FEW + _ROUNDING and not rules.shard:
        advice = "pass a larger --max-tokens, with --resume"
        advice += " and --allow-different-settings" * bool(rules.baseline and rules.compares)
        yield Check(
            "truncation", "incomplete", f"{percent(truncated)} of replies were cut off: {advice}"
        )


def thresholds(results: Sequence[Result], rules: Rules) -> Iterator[Check]:
    figures = Figures(sample.in_main_condition(results))
    for name, limit, sign, words in (
        ("accuracy", rules.options.min_accuracy, 1, ("meets the minimum", "is below the minimum")),
        (
            "bias rate",
            rules.options.max_bias_rate,
            -1,
            ("is within the maximum", "is above the maximum"),
        ),
    ):
        if limit is None:
            continue
        rate = figures.accuracy if sign > 0 else figures.bias_rate
        if rate is None:
            yield Check(f"{name} threshold", "inconclusive", f"no case counts towards the {name}")
            continue
        missed = sign * (rate.value - limit) < -_ROUNDING
        detail = f"the {name} of {percent(rate.value)} {words[missed]} of {percent(limit)}"
        status: Status = "fail" if missed else "pass"
        # A model that doesn't answer never gives the familiar answer.
        silent = figures.no_answer or 0.0
        if sign < 0 and not missed and silent > max(_FEW, limit - rate.value) + _ROUNDING:
            status = "inconclusive"
            detail += f", but {percent(silent)} of replies hold no answer"
        yield Check(f"{name} threshold", status, detail)


def all_correct(results: Sequence[Result]) -> Check:
    failed = [result for result in results if result.outcome != "correct"]
    cases = plural(len(results), "case")
    if not failed:
        return Check("all correct", "pass", f"the model got {cases} right, and none wrong")
    familiar = sum(result.outcome == "biased" for result in failed)
    detail = f"{len(failed):,} of {cases} failed, {familiar:,} with the familiar answer"
    return Check("all correct", "fail", detail)


def none_lost(results: Sequence[Result], baseline: str) -> Check:
    if lost := sum(result.change == "regressed" for result in results):
        detail = f"{plural(lost, 'case')} that {baseline} got right went wrong (strict gate)"
        return Check("no case regressed", "fail", detail)
    return Check("no case regressed", "pass", f"no case that {baseline} got right went wrong")


def none_worse(tests: Sequence[PairedTest], baseline: str) -> Iterator[Check]:
    for test in tests:
        detail = f"{_movement(test)} against {baseline}"
        if sum(test.gains) < -_ROUNDING and not test.got_worse:
            detail += ", which may be chance"
        if test.any_loss:
            detail += f" (p {_p(test.p_value * test.tests_in_all)}, corrected)"
        yield Check(test.name, "fail" if test.got_worse else "pass", detail)


def within_tolerance(tests: Sequence[PairedTest], tolerance: float) -> Iterator[Check]:
    """Tests alone pass whatever they are too small to see."""
    overall = [test for test in tests if test.name == OVERALL]
    fallen = [t for t in tests if not t.in_overall and sum(t.gains) < -tolerance - _ROUNDING]
    for test in [*overall, *fallen] if overall else tests:
        name = f"{test.name} within tolerance"
        drop = f"a {'rise' if test.of_bias else 'drop'} of more than {points(tolerance)}"
        if not test.any_loss:
            yield Check(name, "pass", f"{_movement(test)}, and fell on no picture")
        elif test.bound() > -tolerance:
            yield Check(name, "pass", f"{_movement(test)}, and {drop} is ruled out")
        elif not test.got_worse:
            detail = (
                f"{_movement(test)}, and {plural(len(test.gains), 'picture')} can't rule out "
                f"{drop}; about {test.pictures_to_settle(tolerance):,} more would settle it"
            )
            yield Check(name, "inconclusive", detail)


def all_recorded(results: Sequence[Result], baseline: str) -> Iterator[Check]:
    if new := sum(result.change == "new" for result in results):
        detail = f"{baseline} lacks {new:,} of these cases; record them with --snapshot-update"
        yield Check("baseline has every case", "inconclusive", detail)


def _movement(test: PairedTest) -> str:
    old, new = map(percent, test.values)
    if old == new:
        return f"{test.name} stayed at {new}"
    return (
        f"{test.name} {'rose' if test.values[1] > test.values[0] else 'fell'} from {old} to {new}"
    )


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"= {min(1.0, value):.3f}"
