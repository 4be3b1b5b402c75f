"""The commands that work on stored results, without the model."""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlmbias.cli.command import add_command, say, screen
from vlmbias.core.errors import UsageError
from vlmbias.core.options import BaselineOptions, GateOptions, ReportOptions
from vlmbias.core.text import plural
from vlmbias.plugin.arguments import given, parse_options

if TYPE_CHECKING:
    from vlmbias.report.report import Report


def add_all(subparsers: Any) -> None:
    add = partial(add_command, subparsers)
    judging = [
        comparing := add(diff, GateOptions, ReportOptions),
        versions := add(history, GateOptions, ReportOptions),
        rebuilding := add(report),
        merging := add(merge, BaselineOptions, GateOptions, ReportOptions),
    ]
    comparing.add_argument("old", metavar="A", help="A baseline's name, or a run's folder")
    comparing.add_argument("new", metavar="B", help="The one that is judged against A")
    versions.add_argument(
        "versions", nargs="+", metavar="A", help="Baselines or runs, oldest first"
    )
    rebuilding.add_argument("run", type=Path, metavar="RUN")
    merging.add_argument("parts", nargs="+", type=Path, metavar="DIR")
    for parser in judging:
        parser.add_argument(
            "--format", choices=("terminal", "markdown", "json"), default="terminal"
        )
        parser.add_argument(
            "-v", "--verbose", action="store_true", help="Subdomains, and more cases"
        )
    add(accept, BaselineOptions).add_argument("run", type=Path, metavar="RUN")


def diff(typed: Namespace) -> int:
    """Compare two baselines or runs, and exit as the gate would"""
    from vlmbias.workflow import compare

    return _written(compare.diff(typed.old, typed.new, *_judging(typed)), "diff", typed)


def history(typed: Namespace) -> int:
    """Show each domain across versions, and where each case first broke"""
    from vlmbias.workflow import compare

    return _written(compare.history(typed.versions, *_judging(typed)), "history", typed)


def report(typed: Namespace) -> int:
    """Grade a run's stored replies again, and rebuild its files"""
    from vlmbias.report.files import write_report
    from vlmbias.run.folder import RunFolder
    from vlmbias.workflow.stored_run import reopened

    with RunFolder.existing(typed.run) as folder:
        rebuilt = reopened(folder)
        write_report(rebuilt, folder.path)
    return _shown(rebuilt, folder.path, typed)


def merge(typed: Namespace) -> int:
    """Join the shards of a run, and give the verdict"""
    from vlmbias.run.folder import RunFolder
    from vlmbias.workflow.merge import merge as join

    gate, shown = _judging(typed)
    folder = RunFolder(shown.report_dir) if shown.report_dir else RunFolder.new("merged")
    overrides = [
        {name: getattr(group, name) for name in given(typed, type(group))}
        for group in (gate, shown)
    ]
    merged = join(typed.parts, folder, parse_options(typed, BaselineOptions).baseline, *overrides)
    folder.point_latest_here()
    return _shown(merged, folder.path, typed)


def accept(typed: Namespace) -> int:
    """Record a finished run as a baseline, without asking again"""
    from vlmbias.workflow import compare

    path, judged = compare.accept(typed.run, parse_options(typed, BaselineOptions, Path()).baseline)
    say(f"Recorded {plural(len(judged.judged), 'case')} of {judged.setup.model} in {path}")
    return 0


def _judging(typed: Namespace) -> tuple[GateOptions, ReportOptions]:
    # A project's `report-dir` is where its runs go, and no place for a comparison of them.
    folder = parse_options(typed, ReportOptions).report_dir
    shown = parse_options(typed, ReportOptions, Path()).model_copy(update={"report_dir": folder})
    return parse_options(typed, GateOptions, Path()), shown


def _written(comparison: Report, label: str, typed: Namespace) -> int:
    from vlmbias.report.files import write_report
    from vlmbias.run.folder import RunFolder

    chosen = comparison.manifest.report.report_dir
    folder = RunFolder(chosen) if chosen else RunFolder.new(label)
    if folder.holds_a_run:
        raise UsageError(f"{chosen} holds a run, whose report would be lost: name a new folder")
    write_report(comparison, folder.path)
    return _shown(comparison, folder.path, typed)


def _shown(judged: Report, folder: Path, typed: Namespace) -> int:
    if typed.format == "terminal":
        from vlmbias.report.terminal import show

        with screen() as shown:
            show(judged, folder, shown, verbose=typed.verbose)
    else:
        name = "summary.md" if typed.format == "markdown" else "summary.json"
        sys.stdout.buffer.write((folder / name).read_bytes())
    return judged.judgement.exit_code
