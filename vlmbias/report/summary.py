"""A report for scripts: summary.json."""

from collections import Counter
from typing import Any

import orjson

from vlmbias.core.base import FORMAT
from vlmbias.core.result import CHANGES, OUTCOMES
from vlmbias.gate.figures import Figures, self_disagreement
from vlmbias.gate.history import History
from vlmbias.gate.sample import Rate
from vlmbias.report.report import Report, Row


def render(report: Report) -> bytes:
    judgement, manifest = report.judgement, report.manifest
    outcomes = Counter(result.outcome for result in report.results)
    summary = {
        "format": FORMAT,
        "verdict": judgement.verdict,
        "exit_code": judgement.exit_code,
        "reason": judgement.sentence,
        **_row(report.overall),
        "smallest_visible_drop": report.visible_drops.get(""),
        "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES},
        "checks": [vars(check) for check in judgement.checks],
        "domains": {row.name: _domain(report, row) for row in report.domains},
        "conditions": {row.name: _row(row) for row in report.conditions},
        "sizes_of_change": {
            k: _figures(f) for k, f in report.overall.figures.sizes_of_change.items()
        },
        "baseline": _baseline(report),
        "errors": [{"cause": cause, "cases": len(ids)} for cause, ids in report.errors],
        "echoes": sum(result.echo for result in report.results),
        "self_disagreement": self_disagreement(report.results),
        "reused": sum(result.reused for result in report.results),
        "tokens": dict(report.tokens),
        "cost": report.cost,
        "seconds": judgement.ending.seconds,
        **manifest.setup.model_dump(),
        "gate": manifest.gate.model_dump(),
        "shard": manifest.shard,
        "notes": manifest.notes,
    }
    if report.history:
        summary["history"] = _history(report.history)
    return orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _rate(name: str, rate: Rate | None) -> dict[str, Any]:
    return {name: rate and rate.value, f"{name}_interval": rate and (rate.low, rate.high)}


def _figures(figures: Figures) -> dict[str, Any]:
    return {
        **_rate("accuracy", figures.accuracy),
        **_rate("bias_rate", figures.bias_rate),
        "strict_accuracy": figures.strict_accuracy,
        "no_answer_rate": figures.no_answer,
        **_rate("identification_accuracy", figures.identification),
        **_rate("control_accuracy", figures.controls),
        "scored": len(figures.results),
        "changed_pictures": len(figures.counted.picture_weights),
    }


def _row(row: Row) -> dict[str, Any]:
    changes = {f"{figure}_change": row.change(figure) for figure in ("accuracy", "bias_rate")}
    return _figures(row.figures) | (changes if row.before.results else {})


def _domain(report: Report, row: Row) -> dict[str, Any]:
    return _row(row) | {
        "smallest_visible_drop": report.visible_drops.get(row.name),
        "subdomains": {part.name: _row(part) for part in report.subdomains(row)},
    }


def _baseline(report: Report) -> dict[str, Any] | None:
    judgement = report.judgement
    if (baseline := judgement.rules.baseline) is None:
        return None
    before = report.overall.before
    return {
        "name": baseline.name,
        "model": baseline.setup.model,
        "weights": baseline.setup.weights,
        **_rate("accuracy", before.accuracy),
        **_rate("bias_rate", before.bias_rate),
        "cases": len(baseline.results),
        "cases_compared": sum(result.was is not None for result in report.results),
        "p_values": {
            test.name: test.p_value for test in judgement.tests if judgement.rules.compares
        },
        "changes": {c: [r.id for r in report.results if r.change == c] for c in CHANGES},
    }


def _history(history: History) -> dict[str, Any]:
    return {
        "versions": history.names,
        "domains": {
            name: list(map(_figures, versions)) for name, versions in history.figures.items()
        },
        "first_broken": history.first_broken,
    }
