"""All that is settled, and checked, before anything is asked."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from vlmbias.baselines import snapshot
from vlmbias.baselines.baseline import Baseline
from vlmbias.core.attempt import Attempt
from vlmbias.core.case import Case
from vlmbias.core.errors import UsageError
from vlmbias.core.options import GateOptions, OptionGroup, Options, ReportOptions
from vlmbias.core.setup import Setup
from vlmbias.core.text import plural
from vlmbias.gate import sample
from vlmbias.gate.changes import Rules
from vlmbias.models.choose import Choice
from vlmbias.prompts.examples import Examples
from vlmbias.prompts.ways import WAYS
from vlmbias.run import resume
from vlmbias.run.folder import Manifest, RunFolder, Selected
from vlmbias.sources.image_pool import ImagePool
from vlmbias.sources.source import Loaded
from vlmbias.workflow.stored_run import named_baseline


@dataclass(frozen=True)
class Selection:
    """What a front door chose to run."""

    cases: Sequence[Selected]
    everything: str
    """From `selection_digest`, before the cases were split into shards."""
    recording: bool = False
    command: Sequence[str] = ()


@dataclass(frozen=True)
class Plan:
    options: Options
    choice: Choice
    manifest: Manifest
    rules: Rules
    folder: RunFolder
    selected: Sequence[Selected]
    examples: dict[str, list[Case]]
    kept: Sequence[Attempt]

    def announcement(self) -> list[str]:
        setup, baseline = self.manifest.setup, self.manifest.baseline
        where = f" at {setup.endpoint}" if setup.endpoint else ""
        verb = "recording" if self.rules.recording else f"{self.rules.options.gate} gate against"
        return [
            f"model: {setup.model}, back end: {setup.settings.backend}{where}",
            *([f"baseline: {verb} {baseline}"] if baseline else []),
            *(f"note: {note}" for note in self.manifest.notes),
            self.describe() + (" would go out" if self.options.dry_run and not self.kept else ""),
        ]

    @property
    def requests(self) -> int:
        lacking = len(self.selected) * self.options.repeat - len(self.kept)
        return lacking * WAYS[self.options.prompt].requests

    def describe(self) -> str:
        settings, requests = self.manifest.setup.settings, plural(self.requests, "request")
        pictures = len({(each.case.source, each.case.picture) for each in self.selected})
        size = f"{plural(len(self.selected), 'case')} on {plural(pictures, 'picture')}"
        kept = f", and {len(self.kept):,} kept from before" if self.kept else ""
        return f"{size}: {'at least ' * (settings.prompt == 'tools')}{requests}{kept}"


def find_baseline(options: Options, *, recording: bool) -> Baseline | None:
    if recording and options.shard:
        raise UsageError(
            "--snapshot-update can't record a shard: `vlmbias merge` the parts, and "
            "`vlmbias accept` the result"
        )
    name = options.baseline or options.model
    required = options.baseline is not None and not recording
    return (
        named_baseline(name) if required or snapshot.exists(snapshot.baseline_path(name)) else None
    )


def make_plan(
    options: Options,
    loaded: Loaded,
    selection: Selection,
    choice: Choice,
    baseline: Baseline | None,
    pool: ImagePool,
) -> Plan:
    cases = [each.case for each in selection.cases]
    examples = Examples(loaded.cases) if WAYS[options.prompt].shows_examples else None
    setup = choice.model.setup = _completed(choice.model.setup, options, loaded, examples)
    rules = Rules(part_of(options, GateOptions), baseline, selection.recording, options.shard)
    _require_a_fair_verdict(rules, setup, [e.case for e in selection.cases if e.gated], pool)
    if options.baseline and not options.shard and not any(e.gated for e in selection.cases):
        raise UsageError("--baseline would judge nothing: no selected test uses `expect_truth`")
    manifest = Manifest(
        setup=setup,
        started=time.time(),
        gate=rules.options,
        report=part_of(options, ReportOptions).model_copy(update={"report_dir": None}),
        baseline=(options.baseline or options.model) if baseline or selection.recording else None,
        recording=selection.recording,
        shard=options.shard,
        selection=selection.everything,
        command=tuple(selection.command),
        notes=(*loaded.notes, *choice.notes),
    )
    shown = {case.id: examples.of(case) for case in cases} if examples else {}
    folder, kept = _folder(options, manifest, cases)
    if options.resume:
        before = folder.manifest().setup
        weights = before.weights if setup.weights is None else setup.weights
        versions = before.versions | setup.versions
        carried = {"weights": weights, "refused": before.refused, "versions": versions}
        choice.model.setup = setup.model_copy(update=carried)
        manifest = manifest.model_copy(update={"setup": choice.model.setup})
    return Plan(options, choice, manifest, rules, folder, selection.cases, shown, kept)


def part_of[Group: OptionGroup](options: OptionGroup, group: type[Group]) -> Group:
    return group.model_construct(**{name: getattr(options, name) for name in group.model_fields})


def _completed(setup: Setup, options: Options, loaded: Loaded, examples: Examples | None) -> Setup:
    settings = setup.settings.model_copy(update={"examples": examples and examples.identity})
    versions = setup.versions | loaded.versions
    return setup.model_copy(
        update={
            "settings": settings,
            "cases": options.cases,
            "seed": options.seed,
            "versions": versions,
        }
    )


def _require_a_fair_verdict(
    rules: Rules, setup: Setup, cases: Sequence[Case], pool: ImagePool
) -> None:
    headline = sample.counted(sample.in_main_condition(cases))
    if rules.has_thresholds and not headline and not rules.shard:
        raise UsageError(
            "--min-accuracy and --max-bias-rate need counting cases on changed pictures"
        )
    wants_bias = rules.options.max_bias_rate is not None and not rules.shard
    if wants_bias and not sample.with_familiar_answer(headline):
        raise UsageError("--max-bias-rate needs the familiar answers: give the cases a `bias`")
    baseline = rules.baseline
    if baseline is None:
        return
    if rules.recording:
        baseline.require_no_mixing(setup, [case.id for case in cases])
        return
    if not rules.options.allow_different_settings:
        baseline.require_same_settings(setup)
    shared = [case for case in cases if case.id in baseline.results]
    images = pool.all(case.image for case in shared)
    baseline.require_same_cases(list(zip(shared, images, strict=True)))


def _folder(
    options: Options, manifest: Manifest, cases: Sequence[Case]
) -> tuple[RunFolder, list[Attempt]]:
    given = options.report_dir
    if options.resume:
        folder = RunFolder.existing(given) if given else resume.latest_like(manifest)
    else:
        folder = RunFolder(given) if given else RunFolder.new(options.model)
    if not options.dry_run:
        folder.claim()
    if not options.resume:
        return folder, []
    # Two servers may give one name to different weights; a label is the user's word for them.
    moved = bool(options.model_revision) or options.allow_different_settings
    try:
        return folder, resume.kept_attempts(folder, manifest.setup, cases, may_have_moved=moved)
    except UsageError:
        folder.release()
        raise
