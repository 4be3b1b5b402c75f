"""A report in the terminal."""

import io
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from vlmbias.core.text import printable
from vlmbias.report.lists import listings
from vlmbias.report.report import Report
from vlmbias.report.table import Table, headline, tables

_COLOURS = {"pass": "green", "shard": "green", "fail": "red"}
_NARROWEST = 110


class Screen:
    """Gathers lines and tables. Nothing that it is given is read as markup."""

    def __init__(self, width: int, colour: bool) -> None:
        self._output = io.StringIO()
        self._console = Console(
            file=self._output,
            width=max(width, _NARROWEST),
            force_terminal=colour,
            no_color=not colour,
        )

    def say(self, *parts: str | tuple[str, str]) -> None:
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        line = Text.assemble(*((printable(text), style) for text, style in styled))
        self._console.print(line, soft_wrap=True)

    def table(self, table: Table) -> None:
        self._console.print(_grid(table))

    def __str__(self) -> str:
        return self._output.getvalue()


def show(report: Report, folder: Path, screen: Screen, *, verbose: bool) -> None:
    say = screen.say
    judgement = report.judgement
    for listing in listings(report, 30 if verbose else 7):
        say((listing.heading, "bold"))
        for name, line in listing.lines:
            say("  ", (name, "dim"), "  ", line.replace("\n", "\n    "))
        if listing.left_out:
            say((f"  and {listing.left_out:,} more in the report", "dim"))
        say()
    for table in tables(report, subdomains=verbose):
        screen.table(table)
        say()
    if figures := headline(report):
        say((figures, "bold"))
    for remark in report.remarks:
        say(remark)
    if "\n" in (stopped := judgement.ending.stopped or ""):
        say(stopped.partition("\n")[2])
    say()
    style = _COLOURS.get(judgement.verdict, "yellow")
    say((f"{judgement.verdict.upper()}:", f"bold {style}"), " ", (judgement.sentence, style))
    if (folder / "report.html").exists():
        say(f"Report: {folder / 'report.html'}")


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index, name in enumerate(table.header):
        grid.add_column(
            Text(printable(name)), justify="right" if index else "left", overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    if table.total:
        grid.add_row(*map(Text, table.total), style="bold")
    return grid
