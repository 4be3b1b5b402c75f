"""Writes every view of a report into its folder."""

from pathlib import Path

from vlmbias.core.base import json_lines
from vlmbias.core.files import write_atomically
from vlmbias.report import html, junit, markdown, summary
from vlmbias.report.report import Report


def write_report(report: Report, folder: Path) -> None:
    write_atomically(folder / "results.jsonl", json_lines(report.results))
    write_atomically(folder / "junit.xml", junit.render(report))
    write_atomically(folder / "summary.md", markdown.render(report))
    html.write(report, folder)
    # Last, so that a script which finds it finds the rest.
    write_atomically(folder / "summary.json", summary.render(report))
