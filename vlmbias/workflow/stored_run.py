"""A run's folder, read back and judged again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from vlmbias.baselines import snapshot
from vlmbias.baselines.baseline import Baseline
from vlmbias.core.attempt import Attempt
from vlmbias.core.errors import UsageError
from vlmbias.core.result import Result
from vlmbias.core.setup import Settings
from vlmbias.gate.changes import Rules
from vlmbias.gate.verdict import Judgement
from vlmbias.grading import reader
from vlmbias.grading.outcome import grade
from vlmbias.report.report import Report
from vlmbias.run.folder import Ending, Manifest, RunFolder, Selected

Draws = dict[int, Attempt]


def by_case(attempts: Iterable[Attempt]) -> dict[str, Draws]:
    found: dict[str, Draws] = defaultdict(dict)
    for attempt in attempts:
        found[attempt.id][attempt.draw] = attempt
    return found


def graded(selected: Selected, draws: Mapping[int, Attempt], settings: Settings) -> Result:
    unasked = Attempt(id=selected.case.id, error="the run ended before this was answered")
    attempts = [draws.get(draw, unasked) for draw in range(settings.repeat)]
    return grade(selected.case, attempts, settings.prompt, test=selected.test, gated=selected.gated)


def judge(manifest: Manifest, results: Iterable[Result], baseline: Baseline | None) -> Judgement:
    rules = Rules(manifest.gate, baseline, manifest.recording, manifest.shard)
    # A run that was killed couldn't write its ending.
    ending = manifest.ending or Ending(interrupted=True)
    return Judgement([rules.compared(result) for result in results], manifest.setup, rules, ending)


def regraded(folder: RunFolder) -> tuple[Manifest, list[Result]]:
    manifest = folder.manifest()
    settings = manifest.setup.settings.model_copy(update={"reader": reader.VERSION})
    setup = manifest.setup.model_copy(update={"settings": settings})
    manifest = manifest.model_copy(update={"setup": setup})
    draws, selected = by_case(folder.attempts()), folder.selected()
    if manifest.ending and manifest.ending.at_first_failure:
        selected = [each for each in selected if len(draws[each.case.id]) == settings.repeat]
    return manifest, [graded(each, draws[each.case.id], settings) for each in selected]


def stored_baseline(folder: RunFolder, manifest: Manifest) -> Baseline | None:
    # A run that was killed may have no copy, and is incomplete whatever it is compared with.
    may_lack = manifest.ending is None or manifest.recording
    if manifest.baseline is None or (may_lack and not snapshot.exists(folder.baseline)):
        return None
    return snapshot.read(folder.baseline, manifest.baseline)


def reopened(folder: RunFolder) -> Report:
    manifest, results = regraded(folder)
    baseline = stored_baseline(folder, manifest)
    if baseline and not (manifest.recording or manifest.gate.allow_different_settings):
        baseline.require_same_settings(manifest.setup)
    return Report(judge(manifest, results, baseline), manifest, [folder.path])


def named_baseline(name: str) -> Baseline:
    path = snapshot.baseline_path(name)
    if not snapshot.exists(path):
        others = ", ".join(sorted(p.name for p in Path(snapshot.SNAPSHOTS).glob("*/")))
        known = f" There are: {others}" if others else ""
        raise UsageError(
            f"there is no baseline in {path}: record it with --snapshot-update.{known}"
        )
    return snapshot.read(path, name)


def record(name: str, judgement: Judgement) -> Path:
    path = snapshot.baseline_path(name)
    results: Sequence[Result] = judgement.judged
    if not results:
        raise UsageError("there is nothing to record: no case was judged by `expect_truth`")
    snapshot.update(path, name, judgement.setup, results)
    return path
