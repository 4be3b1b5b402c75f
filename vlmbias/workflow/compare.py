"""Baselines and finished runs, compared without the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vlmbias.baselines import snapshot
from vlmbias.baselines.baseline import Baseline
from vlmbias.core.errors import UsageError
from vlmbias.core.options import GateOptions, ReportOptions
from vlmbias.core.result import Result
from vlmbias.gate.history import History
from vlmbias.gate.verdict import Judgement
from vlmbias.report.report import Report
from vlmbias.run.folder import Ending, Manifest, RunFolder
from vlmbias.workflow.stored_run import judge, named_baseline, record, regraded


@dataclass(frozen=True)
class _Version:
    name: str
    manifest: Manifest
    results: Sequence[Result]
    folders: Sequence[Path] = ()

    def whole(self, purpose: str) -> Judgement:
        manifest = self.manifest.model_copy(update={"gate": GateOptions(), "recording": False})
        judgement = judge(manifest, self.results, None)
        if manifest.shard:
            raise UsageError(f"{self.name} is a shard: `vlmbias merge` the parts first")
        if not judgement.can_be_recorded:
            raise UsageError(f"{self.name} isn't a whole run, so {purpose}. {judgement.sentence}")
        return judgement

    def as_baseline(self) -> Baseline:
        judged = self.whole("nothing can be compared with it").judged
        return Baseline(self.name, self.manifest.setup, {result.id: result for result in judged})


def diff(old: str, new: str, gate: GateOptions, shown: ReportOptions) -> Report:
    return _compared(_open(old), _open(new), gate, shown)


def history(names: Sequence[str], gate: GateOptions, shown: ReportOptions) -> Report:
    """The verdict is that of the last version against the one before it."""
    if len(names) < 2:
        raise UsageError("a history needs two versions or more")
    versions = [_open(name) for name in names]
    baselines = [version.as_baseline() for version in versions]
    for index, later in enumerate(versions):
        for earlier in baselines[:index]:
            _require_alike(earlier, later, gate)
    return replace(_compared(versions[-2], versions[-1], gate, shown), history=History(baselines))


def accept(run: Path, name: str | None) -> tuple[Path, Judgement]:
    judgement = _open_run(str(run), RunFolder.existing(run)).whole("it can't be recorded")
    return record(name or judgement.setup.model, judgement), judgement


def _open(name: str) -> _Version:
    path = Path(name)
    if RunFolder(path).holds_a_run:
        return _open_run(name, RunFolder.existing(path))
    baseline = snapshot.read(path, path.name) if snapshot.exists(path) else named_baseline(name)
    manifest = Manifest(setup=baseline.setup, started=0, ending=Ending())
    return _Version(baseline.name, manifest, list(baseline.results.values()))


def _open_run(name: str, folder: RunFolder) -> _Version:
    return _Version(name, *regraded(folder), [folder.path])


def _require_alike(baseline: Baseline, new: _Version, gate: GateOptions) -> None:
    if not gate.allow_different_settings:
        baseline.require_same_settings(new.manifest.setup)
    if not any(result.id in baseline.results for result in new.results):
        raise UsageError(f"{baseline.name} and {new.name} have no case in common")
    baseline.require_same_cases([(result, result.image) for result in new.results])


def _compared(old: _Version, new: _Version, gate: GateOptions, shown: ReportOptions) -> Report:
    baseline = old.as_baseline()
    _require_alike(baseline, new, gate)
    if new.manifest.shard:
        new.whole("it has no verdict")
    ending = new.manifest.ending
    if ending and ending.at_first_failure:
        ending = Ending(stopped="it ended at its first failure, before all cases were asked")
    manifest = new.manifest.model_copy(
        update={
            "gate": gate,
            "report": shown,
            "baseline": old.name,
            "recording": False,
            "ending": ending,
        }
    )
    return Report(judge(manifest, new.results, baseline), manifest, [*new.folders, *old.folders])
