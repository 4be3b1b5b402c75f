"""`vlmbias probe`: the model's own answers, and probes on its layers, for the same pictures."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec

from vlmbias.core.errors import UsageError
from vlmbias.core.options import Options
from vlmbias.core.reply import Turn
from vlmbias.core.text import percent, plural
from vlmbias.gate.sample import correct
from vlmbias.models.choose import choose_model
from vlmbias.models.in_process import InProcessModel
from vlmbias.models.resident import Resident
from vlmbias.report.report import Report
from vlmbias.report.table import Table, span, value
from vlmbias.run.folder import RunFolder
from vlmbias.sources.image_pool import ImagePool
from vlmbias.studies.findings import Findings, Section
from vlmbias.studies.folder import Purpose, begin, study_folder
from vlmbias.studies.probe.pairs import Pairs, find_pairs
from vlmbias.studies.study import Say
from vlmbias.workflow.standalone import Standalone

_ARM = "answers"
_PAPER = (
    "The paper, on four legs against five: vision encoder 95.26%, late language layers 89.08%, "
    "the model's own answer 49.71%."
)


def probe(
    purpose: Purpose, options: Options, domain: str | None, say: Say
) -> tuple[Findings, RunFolder]:
    if not all(map(find_spec, ("sklearn", "transformers", "torch"))):
        raise UsageError("the probe needs more packages: install vlmbias with its `probe` extra")
    pairs = find_pairs(options.cases, options.seed, domain, purpose.sample)
    folder = study_folder(purpose, options.report_dir, resume=False)
    own = {"backend": "transformers", "report_dir": folder.path / _ARM, "prompt": "neutral"}
    options = options.model_copy(update=own)
    with ImagePool() as pool, Resident() as resident:
        choice = choose_model(options, resident=resident)
        assert isinstance(choice.model, InProcessModel)
        say(f"{pairs.domain}, changed by {pairs.change:+d}: {plural(len(pairs.cases), 'image')}")
        with folder:
            begin(folder, purpose)
            answers = Standalone(options, pairs.loaded, pairs.cases, choice, pool).run()
            ended = answers.errors or answers.judgement.ending.stopped
            sections = [] if ended else [_section(pairs, choice.model, answers)]
            findings = Findings(purpose, sections, {_ARM: answers}, {})
            findings.write(folder.path)
    return findings, folder


def _section(pairs: Pairs, model: InProcessModel, answers: Report) -> Section:
    from vlmbias.studies.plots import plot_layers
    from vlmbias.studies.probe.classify import FOLDS, probe_layers, rate_by_family
    from vlmbias.studies.probe.features import extract

    results, families = answers.results, pairs.families()
    features = extract(model, [Turn(result.prompt, result.image) for result in results], _progress)
    layers = probe_layers(features, [not result.control for result in results], families)
    own = rate_by_family(list(map(correct, results)), families)
    rows = [[x.name, value(x.accuracy), span(x.accuracy), percent(x.shuffled)] for x in layers]
    rows = [*_thinned(rows), ["the model's own answer", value(own), span(own), "–"]]
    title = f"Changed ({pairs.change:+d}) or unchanged? {pairs.domain}"
    sizes = {"images": len(results), "families": len(set(families))}
    notes = [
        f"{sizes['images']:,} images in {sizes['families']:,} families, half of them changed, so "
        f"chance is 50%. Each family is tested by a probe that never saw it ({FOLDS} folds).",
        _PAPER,
    ]
    figures = sizes | {"layers": list(map(asdict, layers)), "own_accuracy": asdict(own)}
    table = Table(["", "accuracy", "95% interval", "shuffled labels"], rows)
    curves = {layer.name: layer.accuracy for layer in layers}, [layer.shuffled for layer in layers]
    return Section("probe", title, table, notes, figures, partial(plot_layers, title, *curves, own))


def _thinned(rows: Sequence[list[str]]) -> list[list[str]]:
    """The plot and summary.json have every layer."""
    return [*rows[:2], *reversed(rows[: 1 : -max(1, len(rows) // 6)])]


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty() or not done:
        ending = "\r" if sys.stderr.isatty() else "\n"
        print(f"reading the layers: {done:,}/{total:,} images", end=ending, file=sys.stderr)
