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
_NARROWEST = 100


def render(report: Report, folder: Path | None, width: int, colour: bool, *, verbose: bool) -> str:
    output = io.StringIO()
    console = Console(
        file=output, width=max(width, _NARROWEST), force_terminal=colour, no_color=not colour
    )

    def say(*parts: str | tuple[str, str]) -> None:
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        console.print(
            Text.assemble(*((printable(t), style) for t, style in styled)), soft_wrap=True
        )

    judgement = report.judgement
    for listing in listings(report, 30 if verbose else 7):
        say((listing.heading, "bold"))
        for name, line in listing.lines:
            say("  ", (name, "dim"), "  ", line.replace("\n", "\n    "))
        if listing.left_out:
            say((f"  and {listing.left_out:,} more in the report", "dim"))
        say()
    for table in tables(report, subdomains=verbose):
        console.print(_grid(table))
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
    if folder and (folder / "report.html").exists():
        say(f"Report: {folder / 'report.html'}")
    return output.getvalue()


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
