"""What became of each case since the baseline, and whether that fails its test."""

from dataclasses import dataclass
from typing import Literal

from vlmbias.baselines.baseline import Baseline
from vlmbias.core.options import GateOptions
from vlmbias.core.result import Change, Grade, Result

Standing = Literal["passed", "failed", "xfailed", "error"]


@dataclass(frozen=True)
class Rules:
    options: GateOptions
    baseline: Baseline | None = None
    recording: bool = False
    shard: tuple[int, int] | None = None

    @property
    def has_thresholds(self) -> bool:
        return self.options.min_accuracy is not None or self.options.max_bias_rate is not None

    @property
    def compares(self) -> bool:
        return self.baseline is not None and not self.recording

    def compared(self, result: Result) -> Result:
        baseline = self.baseline
        if baseline is None or baseline.difference(result, result.image):
            return result
        before = baseline.results.get(result.id)
        was = before.grade if before else None
        return result.model_copy(update={"was": was, "change": _change(was, result)})

    def standing(self, result: Result) -> Standing:
        """A case fails its test only where it alone fails the run, so that the two agree."""
        if result.outcome in ("correct", "error"):
            return "passed" if result.outcome == "correct" else "error"
        if self.recording or self.shard:
            return "xfailed"
        if self.compares:
            lost = self.options.gate == "strict" and result.change == "regressed"
            return "failed" if lost else "xfailed"
        return "xfailed" if self.has_thresholds else "failed"


def _change(was: Grade | None, now: Result) -> Change | None:
    if now.outcome == "error":
        return None
    if was is None:
        return "new"
    if was.outcome == now.outcome:
        return None if was.answer == now.answer else "changed"
    if was.outcome == "correct":
        return "regressed"
    if now.outcome == "correct":
        return "fixed"
    return "became biased" if now.outcome == "biased" else "changed"
