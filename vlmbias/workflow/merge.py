"""Joins a run's shards, and gives the one verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from vlmbias.baselines import snapshot
from vlmbias.core.errors import UsageError, listed
from vlmbias.report.files import write_report
from vlmbias.report.report import Report
from vlmbias.run.folder import Ending, Manifest, RunFolder
from vlmbias.run.selection import selection_digest
from vlmbias.workflow.stored_run import named_baseline, regraded, reopened, stored_baseline


def merge(
    paths: Sequence[Path],
    target: RunFolder,
    name: str | None,
    gate: dict[str, Any],
    shown: dict[str, Any],
) -> Report:
    """`name`, `gate` and `shown` override what the shards were told."""
    parts = [RunFolder.existing(path) for path in paths]
    manifests = [part.manifest() for part in parts]
    _require_all_shards(parts, manifests)
    _require_alike(parts, manifests)
    if any(target.path.resolve() == part.path for part in parts):
        raise UsageError("--report-dir is one of the shards: name a new folder")
    selected = [each for part in parts for each in part.selected()]
    first = manifests[0]
    if selection_digest([each.case for each in selected]) != first.selection:
        raise UsageError("the shards together don't hold the cases that were selected")
    baselines = [
        stored_baseline(*pair) for pair in zip(parts, manifests, strict=True) if pair[1].ending
    ]
    if not name and any(other != baselines[0] for other in baselines):
        raise UsageError(
            "the shards were compared with different baselines: name one with --baseline"
        )
    baseline = named_baseline(name) if name else next(iter(baselines), None)
    manifest = first.model_copy(
        update={
            "shard": None,
            "baseline": baseline and baseline.name,
            "gate": first.gate.model_copy(update=gate),
            "report": first.report.model_copy(update=shown),
            "ending": _ending(manifests),
        }
    )
    if baseline:
        if not manifest.gate.allow_different_settings:
            baseline.require_same_settings(manifest.setup)
        baseline.require_same_cases([(r, r.image) for part in parts for r in regraded(part)[1]])
    with target:
        target.set_aside()
        target.begin(manifest, selected, [each for part in parts for each in part.attempts()])
        if baseline:
            snapshot.write(target.baseline, baseline)
        report = replace(reopened(target), folders=[part.path for part in parts])
        write_report(report, target.path)
    return report


def _require_all_shards(parts: Sequence[RunFolder], manifests: Sequence[Manifest]) -> None:
    for part, manifest in zip(parts, manifests, strict=True):
        if manifest.shard is None:
            raise UsageError(f"{part.path} is a whole run, and no shard")
    shards = Counter(manifest.shard for manifest in manifests if manifest.shard)
    totals = sorted({total for _, total in shards})
    if len(totals) > 1:
        raise UsageError(
            f"these are shards of different splits: into {totals[0]}, and into {totals[1]}"
        )
    total = totals[0]
    problems = [f"{i}/{total} is there {n} times" for (i, _), n in shards.items() if n > 1]
    problems += [f"{i}/{total} is missing" for i in range(1, total + 1) if (i, total) not in shards]
    if problems:
        raise UsageError(listed("the shards don't add up to one run:", problems))


def _require_alike(parts: Sequence[RunFolder], manifests: Sequence[Manifest]) -> None:
    first = _comparable(manifests[0])
    for part, manifest in zip(parts, manifests, strict=True):
        problems = manifest.setup.settings.differences(manifests[0].setup.settings)
        problems += [
            f"{what}: {first[what]} and {value}"
            for what, value in _comparable(manifest).items()
            # A shard that never reached its server doesn't know the weights, and has no replies.
            if value != first[what] and not (what == "weights" and None in (value, first[what]))
        ]
        if problems:
            raise UsageError(listed(f"{parts[0].path} and {part.path} are unlike:", problems))


def _comparable(manifest: Manifest) -> dict[str, object]:
    setup = manifest.setup
    return {
        "model": setup.model,
        "weights": setup.weights,
        "defaults that the server refused": setup.refused,
        "hash of the selected cases": manifest.selection,
        "gate": manifest.gate,
    }


def _ending(manifests: Sequence[Manifest]) -> Ending:
    endings = [manifest.ending or Ending(interrupted=True) for manifest in manifests]
    unfinished = [
        "shard {}/{} didn't finish. {}".format(*manifest.shard, ending.stopped or "").strip()
        for manifest, ending in zip(manifests, endings, strict=True)
        if manifest.shard and (ending.interrupted or ending.stopped or ending.at_first_failure)
    ]
    return Ending(
        stopped=next(iter(unfinished), None),
        own_tests=tuple(dict.fromkeys(test for ending in endings for test in ending.own_tests)),
        seconds=max(ending.seconds for ending in endings),
    )
