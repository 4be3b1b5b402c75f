"""The `vlmbias` command: which command was meant, and what its errors become."""

import argparse
import io
import sys
from collections.abc import Sequence

from vlmbias import __version__

_USAGE_ERROR, _INTERRUPTED = 4, 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> None:  # type: ignore[override]
        self.exit(_USAGE_ERROR, f"{self.format_usage()}ERROR: {message}\n")


def main(arguments: Sequence[str] | None = None) -> int:
    typed = list(sys.argv[1:] if arguments is None else arguments)
    if typed[:1] == ["run"]:
        from vlmbias.cli.run import run

        return run(typed[1:])
    from vlmbias.cli import author, experiments, packs, results
    from vlmbias.core.errors import RunError, UsageError
    from vlmbias.core.garbage import seldom_collected
    from vlmbias.core.signals import stops_as_interrupts
    from vlmbias.core.text import printable

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    parser = _Parser(
        prog="vlmbias",
        description="Does a vision-language model look at a picture, or recall it?",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"vlmbias {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="Run the suite on a model. Takes every option that pytest does")
    for module in (results, experiments, packs, author):
        module.add_all(commands)
    given = parser.parse_args(typed)
    try:
        with stops_as_interrupts(), seldom_collected():
            return int(given.command(given))
    except (UsageError, RunError, OSError) as error:
        print(f"ERROR: {printable(str(error))}", file=sys.stderr)
        return _USAGE_ERROR if isinstance(error, UsageError) else 3
    except KeyboardInterrupt:
        return _INTERRUPTED
