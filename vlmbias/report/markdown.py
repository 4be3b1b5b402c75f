"""A report to paste into a pull request."""

import re
from html import escape

from vlmbias.core.text import printable
from vlmbias.report.lists import listings
from vlmbias.report.report import Report
from vlmbias.report.table import Table, headline, tables

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+-]|(?<=^\d)[.)]")
# Code hosts make links and mentions of these, escaped or not.
_LINKED = re.compile(r"(?<=@)(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=#)(?=\d)")
_WORD_JOINER = "\u2060"
_MOST_LISTED = 20


def text(words: str) -> str:
    plain = _LINKED.sub(_WORD_JOINER, printable(" ".join(words.split())))
    return _MARKUP.sub(r"\\\g<0>", escape(plain, quote=False))


def render(report: Report) -> str:
    judgement, setup = report.judgement, report.manifest.setup
    baseline = (
        f" against {text(report.manifest.baseline)}"
        if judgement.rules.compares and report.manifest.baseline
        else ""
    )
    blocks = [
        f"## vlmbias: {judgement.verdict}",
        f"**{text(judgement.sentence)}**",
        f"{text(setup.model)}{baseline}, on {text(', '.join(setup.cases))}.",
        text(headline(report) or ""),
        *(grid(table) for table in tables(report, subdomains=False)),
        "\n".join(f"- {text(remark)}" for remark in report.remarks),
    ]
    for listing in listings(report, _MOST_LISTED):
        lines = [f"- {text(name)}: {text(line[:400])}" for name, line in listing.lines]
        lines += [f"- and {listing.left_out:,} more"] if listing.left_out else []
        blocks += [f"### {listing.heading}", "\n".join(lines)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def grid(table: Table) -> str:
    def cell(words: str) -> str:
        return words if re.fullmatch(r"[+-][\d.]+", words) else text(words)

    rows = [list(map(cell, row)) for row in (table.header, *table.rows)]
    rows.insert(1, ["---", *["--:"] * (len(table.header) - 1)])
    rows += [[f"**{cell(words)}**" for words in table.total]] if table.total else []
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
