"""The tables that the terminal and Markdown share."""

from collections.abc import Callable
from typing import NamedTuple

from vlmbias.core.text import percent, plural
from vlmbias.gate.history import History
from vlmbias.gate.sample import Rate
from vlmbias.report.report import Report, Row

INDENT = "  "


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    total: list[str] | None = None


def signed(change: float | None) -> str:
    if change is None:
        return "–"
    return f"{change * 100:+.1f}" if abs(change) >= 0.0005 else "0.0"


def span(rate: Rate | None) -> str:
    return f"{rate.low * 100:.0f}–{rate.high * 100:.0f}" if rate else "–"


def value(rate: Rate | None) -> str:
    return percent(rate.value if rate else None)


def by_domain(report: Report, *, subdomains: bool) -> Table:
    def visible(row: Row) -> str:
        drop = report.visible_drops.get("" if row is report.overall else row.name)
        return f"{drop * 100:.1f}" if drop else "–"

    compared = bool(report.overall.before.results)
    columns: dict[str, Callable[[Row], str] | None] = {
        "cases": lambda row: f"{len(row.figures.results):,}",
        "accuracy": lambda row: value(row.figures.accuracy),
        "change": (lambda row: signed(row.change("accuracy"))) if compared else None,
        "strict": (lambda row: percent(row.figures.strict_accuracy))
        if report.has_replies
        else None,
        "bias rate": lambda row: value(row.figures.bias_rate),
        "no answer": lambda row: percent(row.figures.no_answer),
        "identify": lambda row: value(row.figures.identification),
        "controls": lambda row: value(row.figures.controls),
        "least drop": visible,
    }
    shown = {name: cell for name, cell in columns.items() if cell}

    def cells(row: Row, name: str) -> list[str]:
        return [name, *(cell(row) for cell in shown.values())]

    rows = []
    for domain in report.domains:
        rows.append(cells(domain, domain.name))
        parts = report.subdomains(domain) if subdomains else []
        rows += [[*cells(part, INDENT + part.name)[:-1], ""] for part in parts]
    return Table(
        ["domain", *shown], rows, cells(report.overall, "mean") if len(report.domains) > 1 else None
    )


def by_condition(report: Report) -> Table:
    return Table(
        ["condition", "accuracy", "bias rate", "controls"],
        [
            [
                row.name,
                *map(value, (row.figures.accuracy, row.figures.bias_rate, row.figures.controls)),
            ]
            for row in report.conditions
        ],
    )


def by_version(history: History) -> Table:
    rows = [
        [domain, *(f"{value(f.accuracy)} / {value(f.bias_rate)}" for f in versions)]
        for domain, versions in history.figures.items()
    ]
    return Table(["accuracy / bias rate", *history.names], rows[:-1], rows[-1])


def tables(report: Report, *, subdomains: bool) -> list[Table]:
    found = [by_version(report.history)] if report.history else []
    found += [by_domain(report, subdomains=subdomains)] if report.domains else []
    return found + ([by_condition(report)] if len(report.conditions) > 1 else [])


def headline(report: Report) -> str | None:
    figures = report.overall.figures
    if not figures.accuracy:
        return None
    strict = f", {percent(figures.strict_accuracy)} by the paper's strict reading"
    return (
        f"Accuracy {value(figures.accuracy)} (95%: {span(figures.accuracy)})"
        f"{strict if report.has_replies else ''}. "
        f"Bias rate {value(figures.bias_rate)} ({span(figures.bias_rate)}), on "
        f"{plural(len(figures.counted.picture_weights), 'changed picture')}"
    )
