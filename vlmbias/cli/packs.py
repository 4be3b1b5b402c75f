"""`vlmbias generate`: cases, frozen as a pack."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from vlmbias.cli.command import add_command, say
from vlmbias.core.options import CaseOptions
from vlmbias.core.text import plural
from vlmbias.plugin.arguments import parse_options


def add_all(subparsers: Any) -> None:
    generating = add_command(subparsers, generate, CaseOptions)
    generating.add_argument("--out", type=Path, required=True, metavar="DIR")


def generate(typed: Namespace) -> int:
    """Write cases as a pack: images, a cases.jsonl and contact sheets"""
    from vlmbias.sources.load import load_cases
    from vlmbias.sources.pack import write_pack

    options = parse_options(typed, CaseOptions, Path())
    cases = load_cases(options.cases, options.seed, options.condition).cases
    write_pack(cases, typed.out)
    pictures = plural(len({case.picture for case in cases}), "picture")
    say(f"Wrote {plural(len(cases), 'case')} on {pictures} to {typed.out}")
    say(f"Contact sheets: {typed.out / 'sheets'}")
    return 0
