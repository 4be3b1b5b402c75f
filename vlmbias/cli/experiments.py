"""The commands that ask why a model is biased."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlmbias.cli.command import add_command, say, screen
from vlmbias.core.errors import UsageError
from vlmbias.core.options import (
    CaseOptions,
    GateOptions,
    ModelOptions,
    Options,
    ReportOptions,
    RunOptions,
    SampleOptions,
)
from vlmbias.plugin.arguments import parse_options

if TYPE_CHECKING:
    from vlmbias.run.folder import RunFolder
    from vlmbias.studies.findings import Findings
    from vlmbias.studies.folder import Purpose

STUDIES = (
    *("originals", "titles", "background", "resolution", "prompts", "tools", "pointing"),
    *("thinking", "size", "paper"),
)
_PROBED_WITH = (
    *("model", "model_revision", "image_size", "trust_remote_code", "max_tokens", "thinking"),
    *("system_prompt", "cases", "seed", "report_dir", "report_images"),
)
_VERDICT = ("gate", "tolerance", "min_accuracy", "max_bias_rate")
_NOT_FOR_A_STUDY = ("model", "prompt", "condition", *_VERDICT)
_GROUPS = (ModelOptions, CaseOptions, ReportOptions, RunOptions, GateOptions)


def add_all(subparsers: Any) -> None:
    names = [name for group in _GROUPS for name in group.model_fields]
    studying = add_command(subparsers, study, SampleOptions, *_GROUPS, without=_NOT_FOR_A_STUDY)
    studying.add_argument("name", choices=STUDIES, metavar="NAME", help=", ".join(STUDIES))
    studying.add_argument(
        "--model",
        dest="models",
        action="append",
        default=[],
        metavar="X",
        help="As for a run. Repeatable for the size study, smallest first",
    )
    unused = [name for name in names if name not in _PROBED_WITH]
    probing = add_command(subparsers, probe, SampleOptions, *_GROUPS, without=unused)
    probing.add_argument("--domain", metavar="NAME", help="Default: animals, or the only one")


def study(typed: Namespace) -> int:
    """Run one of the paper's experiments on a model"""
    from vlmbias.studies.study import conduct

    found = conduct(*_request(typed, typed.name, typed.models), say)
    return _shown(*found) if found else 0


def probe(typed: Namespace) -> int:
    """Find out whether a local model sees the change and then overrides it"""
    from vlmbias.studies.probe.probe import probe as run_probe

    return _shown(*run_probe(*_request(typed, "probe", []), typed.domain, say))


def _request(typed: Namespace, name: str, models: Sequence[str]) -> tuple[Purpose, Options]:
    from vlmbias.studies.folder import Purpose

    project = parse_options(typed, Options, Path())
    models = list(dict.fromkeys(models or [project.model]))
    if not all(model.strip() for model in models):
        raise UsageError("pass --model, with a Hugging Face id, a folder or a name")
    # A project's gate, and its folder for runs, have no bearing on an experiment.
    fields = (field for group in _GROUPS for field in group.model_fields if field not in _VERDICT)
    folder = parse_options(typed, ReportOptions).report_dir
    own = {"model": models[0], "prompt": "neutral", "report_dir": folder}
    options = Options().model_copy(update={f: getattr(project, f) for f in fields} | own)
    sample = parse_options(typed, SampleOptions).sample
    purpose = Purpose(
        study=name, models=tuple(models), cases=options.cases, seed=options.seed, sample=sample
    )
    return purpose, options


def _shown(findings: Findings, folder: RunFolder) -> int:
    with screen() as shown:
        findings.show(shown, folder.path)
    return findings.exit_code
