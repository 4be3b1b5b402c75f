"""The short lists of cases that the terminal and Markdown share."""

from collections.abc import Iterator
from typing import NamedTuple

from vlmbias.core.text import plural
from vlmbias.grading.outcome import describe
from vlmbias.report.report import Report


class Listing(NamedTuple):
    heading: str
    lines: list[tuple[str, str]]
    left_out: int


def listings(report: Report, most: int) -> Iterator[Listing]:
    own = report.judgement.ending.own_tests
    compared = report.judgement.rules.baseline is not None
    cases = report.noteworthy
    broken = list(report.history.first_broken.items()) if report.history else []
    for heading, lines, in_all in (
        ("First broke at", broken[:most], len(broken)),
        (
            "Changed" if compared else "Failed",
            [(r.id, describe(r)) for r in cases[:most]],
            len(cases),
        ),
        (
            "Own tests that failed",
            (failed := [(t.test, t.failure) for t in own if t.failure])[:most],
            len(failed),
        ),
        (
            "Errors",
            [(plural(len(ids), "case"), cause) for cause, ids in report.errors[:most]],
            len(report.errors),
        ),
    ):
        if lines:
            yield Listing(heading, lines, in_all - len(lines))
