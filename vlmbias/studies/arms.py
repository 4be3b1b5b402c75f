"""Turns arms into runs, and carries them out with the model started once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vlmbias.core.case import Condition
from vlmbias.core.errors import RunError, UsageError
from vlmbias.core.options import Options
from vlmbias.models.choose import choose_model
from vlmbias.models.resident import Resident
from vlmbias.report.report import Report
from vlmbias.run.folder import RunFolder
from vlmbias.sources.image_pool import ImagePool
from vlmbias.sources.load import load_cases
from vlmbias.sources.source import Loaded
from vlmbias.studies.catalogue import PLAIN, Arm
from vlmbias.studies.sampling import changed_sample, counterparts
from vlmbias.workflow.standalone import Standalone


@dataclass
class Ready:
    run: Standalone
    requests: int
    report: Report | None = None


@dataclass
class Arms:
    options: Options
    sample_size: int | None
    folder: Path
    pool: ImagePool
    resident: Resident
    ready: dict[str, Ready] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """Each arm that the model or the cases can't do, and why."""
    _loaded: dict[Condition, Loaded] = field(default_factory=dict)

    def choose(self, alternatives: Sequence[Sequence[Arm]]) -> Sequence[Arm]:
        for arms in alternatives:
            prepared = {arm.name: self._prepared(arm) for arm in arms}
            ready = {name: run for name, run in prepared.items() if isinstance(run, Ready)}
            if len(ready) >= min(2, len(arms)):
                self.ready |= ready
                break
        self.skipped |= {name: why for name, why in prepared.items() if isinstance(why, str)}
        return arms

    def _prepared(self, arm: Arm) -> Ready | str:
        try:
            return self.ready.get(arm.name) or self._prepare(arm)
        except UsageError as error:
            # These are the user's own mistakes, and not something that a model lacks.
            if arm is PLAIN or "model" in arm.options or str(error).startswith("--resume"):
                raise
            return str(error)

    def _prepare(self, arm: Arm) -> Ready:
        loaded = self._load(arm.condition)
        cases = changed_sample(self._load("plain").cases, self.sample_size)
        if arm.unchanged or arm.condition != "plain":
            cases = counterparts(cases, loaded.cases, unchanged=arm.unchanged)
        if arm.options.get("prompt") == "point":
            cases = [case for case in cases if isinstance(case.truth, int)]
        if not cases:
            which = "unchanged" if arm.unchanged else "changed"
            raise UsageError(f"the cases have no counting question on {which} pictures")
        options = self._options(arm)
        choice = choose_model(options, resident=self.resident)
        if choice.unreachable:
            raise RunError(choice.unreachable)
        if arm.name.startswith("thinking") and not choice.can_think:
            raise UsageError("the checkpoint's chat template has no thinking in it")
        run = Standalone(options, loaded, cases, choice, self.pool)
        return Ready(run, run.rehearse().requests)

    def _options(self, arm: Arm) -> Options:
        folder = self.folder / arm.name
        own = {
            "report_dir": folder,
            "resume": self.options.resume and RunFolder(folder).holds_a_run,
            "condition": (arm.condition,),
        }
        if arm.name.startswith("thinking"):
            own |= dict.fromkeys(("thinking", "thinking_budget", "reasoning_effort"))
        chosen = {"temperature": self.options.temperature}
        kept = chosen if self.options.temperature is not None else {}
        return self.options.model_copy(update={**own, **arm.options, **kept})

    def _load(self, condition: Condition) -> Loaded:
        if condition not in self._loaded:
            self._loaded[condition] = load_cases(self.options.cases, self.options.seed, [condition])
        return self._loaded[condition]
