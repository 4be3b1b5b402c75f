"""A study's groups of results, side by side: figures, differences, a table and a plot."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from vlmbias.core.result import Result
from vlmbias.core.text import percent, short_names
from vlmbias.gate.difference import Difference, difference
from vlmbias.gate.sample import (
    Rate,
    Sample,
    biased,
    correct,
    counted,
    unanswered,
    with_familiar_answer,
)
from vlmbias.report.table import Table, signed, span, value
from vlmbias.studies.catalogue import Groups, Study, View
from vlmbias.studies.findings import Section


@dataclass(frozen=True)
class Group:
    name: str
    pictures: int
    cases: int
    accuracy: Rate | None
    bias_rate: Rate | None
    no_answer_rate: float | None
    accuracy_change: Difference | None
    bias_rate_change: Difference | None
    tool_use: float | None
    paper_accuracy: float | None


def sections(name: str, study: Study, arms: Groups) -> list[Section]:
    views = ((view, view.groups(arms) if arms else {}) for view in study.views)
    return [
        _section(name + "-used" * (not view.compared), view, groups)
        for view, groups in views
        if len(groups) > 1
    ]


def _section(name: str, view: View, results: Groups) -> Section:
    from vlmbias.studies.plots import plot_groups

    first, *_ = results
    groups = [
        _group(each, part, results[first] if view.compared and each != first else [], view)
        for each, part in results.items()
    ]
    notes = [f"The paper: {view.paper_found}."]
    if view.compared:
        notes.append(f"Changes are in points, from {first}. Brackets hold 95% intervals.")
    for group in groups:
        if group.accuracy_change and not group.accuracy_change.paired:
            notes.append(f"The pictures of {group.name} can't be paired with those of {first}.")
        if group.tool_use is not None:
            notes.append(f"Tools were used on {percent(group.tool_use)} of questions.")
    figures = {"groups": [asdict(group) for group in groups]}
    rates = {g.name: g.accuracy for g in groups}, {g.name: g.bias_rate for g in groups}
    plot = partial(plot_groups, view.title, *rates, view.paper_accuracy)
    return Section(name, view.title, _table(groups, view), notes, figures, plot)


def _group(name: str, results: Sequence[Result], reference: Sequence[Result], view: View) -> Group:
    sample = Sample(results)
    # On an unchanged picture the familiar answer is right, so there is no bias to measure.
    now, before = (with_familiar_answer(counted(part)) for part in (results, reference))
    return Group(
        name=name,
        pictures=len({(result.source, result.picture) for result in results}),
        cases=len(results),
        accuracy=sample.rate(correct),
        bias_rate=Sample(now).rate(biased),
        no_answer_rate=sample.mean(unanswered),
        accuracy_change=difference(results, reference, correct) if reference else None,
        bias_rate_change=difference(now, before, biased) if now and before else None,
        tool_use=sum(r.calls_made > 0 for r in results) / len(results) if name == "tools" else None,
        paper_accuracy=view.paper_accuracy.get(name),
    )


def _table(groups: Sequence[Group], view: View) -> Table:
    def rate(found: Rate | None) -> str:
        return f"{value(found)} ({span(found)})" if found else "–"

    def change(found: Difference | None) -> list[str]:
        shown = found and f"{signed(found.value)} ({found.low * 100:+.0f}, {found.high * 100:+.0f})"
        return [shown or "–"] if view.compared else []

    changed = ["change"] if view.compared else []
    return Table(
        ["", "pictures", "accuracy", *changed, "bias rate", *changed, "no answer"],
        [
            [
                name,
                f"{group.pictures:,}",
                *(rate(group.accuracy), *change(group.accuracy_change)),
                *(rate(group.bias_rate), *change(group.bias_rate_change)),
                percent(group.no_answer_rate),
            ]
            for name, group in zip(short_names([g.name for g in groups]), groups, strict=True)
        ],
    )
