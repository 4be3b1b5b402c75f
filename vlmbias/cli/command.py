"""What the commands share: how one is declared, and the screen that it writes to."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from vlmbias.core.options import OptionGroup
from vlmbias.core.text import printable
from vlmbias.plugin.arguments import add_arguments

if TYPE_CHECKING:
    from vlmbias.report.terminal import Screen

Command = Callable[[Namespace], int]


def add_command(
    subparsers: Any, command: Command, *groups: type[OptionGroup], without: Collection[str] = ()
) -> ArgumentParser:
    """Its name and its help are the function's."""
    about = command.__doc__
    parser: ArgumentParser = subparsers.add_parser(
        command.__name__, help=about, description=about, allow_abbrev=False
    )
    parser.set_defaults(command=command)
    add_arguments(parser.add_argument, *groups, without=without)
    return parser


def say(line: str) -> None:
    print(printable(line), flush=True)


@contextmanager
def screen() -> Iterator[Screen]:
    from vlmbias.report.terminal import Screen

    yield (shown := Screen(shutil.get_terminal_size().columns, sys.stdout.isatty()))
    print(shown, end="")
