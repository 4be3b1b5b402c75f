"""Each command's arguments, and its few lines. What a command needs loads when it runs."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlmbias.core.errors import UsageError
from vlmbias.core.options import (
    BaselineOptions,
    CaseOptions,
    GateOptions,
    OptionGroup,
    ReportOptions,
)
from vlmbias.core.text import plural
from vlmbias.plugin.arguments import add_arguments, given, parse_options

if TYPE_CHECKING:
    from vlmbias.report.report import Report

Command = Callable[[Namespace], int]


def add_all(subparsers: Any) -> None:
    def add(command: Command, *groups: type[OptionGroup]) -> ArgumentParser:
        about = command.__doc__
        parser: ArgumentParser = subparsers.add_parser(
            command.__name__, help=about, description=about, allow_abbrev=False
        )
        parser.set_defaults(command=command)
        add_arguments(parser.add_argument, *groups)
        return parser

    subparsers.add_parser(
        "run", help="Run the suite on a model. Takes every option that pytest does"
    )
    add(generate, CaseOptions).add_argument("--out", type=Path, required=True, metavar="DIR")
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


def generate(typed: Namespace) -> int:
    """Write cases as a pack: images, a cases.jsonl and contact sheets"""
    from vlmbias.sources.load import load_cases
    from vlmbias.sources.pack import write_pack

    options = parse_options(typed, CaseOptions, None)
    cases = load_cases(options.cases, options.seed, options.condition).cases
    write_pack(cases, typed.out)
    pictures = plural(len({case.picture for case in cases}), "picture")
    print(f"Wrote {plural(len(cases), 'case')} on {pictures} to {typed.out}")
    print(f"Contact sheets: {typed.out / 'sheets'}")
    return 0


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
    from vlmbias.run.folder import RunFolder
    from vlmbias.workflow.stored_run import reopened

    with RunFolder.existing(typed.run) as folder:
        rebuilt = reopened(folder)
        rebuilt.write(folder.path)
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
    merged = join(
        typed.parts, folder, parse_options(typed, BaselineOptions, None).baseline, *overrides
    )
    if not shown.report_dir:
        folder.point_latest_here()
    return _shown(merged, folder.path, typed)


def accept(typed: Namespace) -> int:
    """Record a finished run as a baseline, without asking again"""
    from vlmbias.workflow import compare

    path, cases = compare.accept(typed.run, parse_options(typed, BaselineOptions, Path()).baseline)
    print(f"Recorded {plural(cases, 'case')} in {path}")
    return 0


def _judging(typed: Namespace) -> tuple[GateOptions, ReportOptions]:
    # A project's `report-dir` is where its runs go, and no place for a comparison of them.
    folder = parse_options(typed, ReportOptions, None).report_dir
    shown = parse_options(typed, ReportOptions, Path()).model_copy(update={"report_dir": folder})
    return parse_options(typed, GateOptions, Path()), shown


def _written(comparison: "Report", label: str, typed: Namespace) -> int:
    from vlmbias.run.folder import RunFolder

    chosen = comparison.manifest.report.report_dir
    folder = RunFolder(chosen) if chosen else RunFolder.new(label)
    if folder.holds_a_run:
        raise UsageError(f"{chosen} holds a run, whose report would be lost: name a new folder")
    comparison.write(folder.path)
    return _shown(comparison, folder.path, typed)


def _shown(judged: "Report", folder: Path, typed: Namespace) -> int:
    if typed.format == "terminal":
        from vlmbias.report.terminal import render

        width = shutil.get_terminal_size().columns
        print(render(judged, folder, width, sys.stdout.isatty(), verbose=typed.verbose), end="")
    else:
        name = "summary.md" if typed.format == "markdown" else "summary.json"
        sys.stdout.buffer.write((folder / name).read_bytes())
    return judged.judgement.exit_code
