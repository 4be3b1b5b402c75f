"""Replies to a result, and a result to one line."""

from collections.abc import Sequence
from typing import Any

from vlmbias.core.attempt import Attempt
from vlmbias.core.case import Answer, Case, Facts
from vlmbias.core.instruction import example_number
from vlmbias.core.reply import Reply, Tokens
from vlmbias.core.result import Grade, Outcome, Result, commonest
from vlmbias.grading.pointing import read_points
from vlmbias.grading.reader import read_answer
from vlmbias.grading.reasoning import split_reasoning


def grade(case: Case, attempts: Sequence[Attempt], prompt: str = "neutral", **more: Any) -> Result:
    """One result from every attempt at a case. One error among them leaves it unscored."""
    graded = [_graded(case, attempt, prompt == "point") for attempt in attempts]
    shown = next((fields for fields in graded if fields["outcome"] == "error"), None)
    if shown is None:
        shown = graded[0] if len(graded) == 1 else _typical(graded)
    return Result.model_validate({**case.facts(), "points": case.points, **shown, **more})


def is_truncated(reply: Reply) -> bool:
    return reply.cut_off or not split_reasoning(reply.text).finished


def _typical(graded: list[dict[str, Any]]) -> dict[str, Any]:
    draws = [Grade(outcome=fields["outcome"], answer=fields.get("answer")) for fields in graded]
    return graded[draws.index(commonest(draws))] | {
        "draws": draws,
        "strictly_correct": sum(f.get("strictly_correct", 0) for f in graded) / len(graded),
        "tokens": sum((fields["tokens"] for fields in graded), Tokens()),
    }


def _graded(case: Case, attempt: Attempt, by_points: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"image": attempt.image, "twin_image": attempt.twin_image}
    reply = attempt.reply
    if reply is None:
        return fields | {"outcome": "error", "error": attempt.error}
    said, reasoning, _ = split_reasoning(reply.text)
    fields |= {
        "reply": said,
        "reasoning": "\n\n".join(filter(None, (reply.reasoning, reasoning))),
        "earlier": reply.earlier,
        "tokens": reply.tokens,
        "seconds": reply.seconds,
        "reused": reply.reused,
        "crops": reply.crops,
        "calls_made": reply.calls_made,
    }
    if is_truncated(reply):
        return fields | {"outcome": "truncated"}
    if reply.refused:
        return fields | {"outcome": "no_answer"}
    wants_number = isinstance(case.truth, int)
    if by_points and wants_number and attempt.image:
        points = read_points(said, attempt.image.width, attempt.image.height)
        if points is not None:
            fields |= {"answer": len(points), "pointed": points, "in_format": True}
    elif reading := read_answer(said, case.prompt, wants_number=wants_number):
        fields |= reading._asdict() | {"echo": reading.answer == example_number(case.prompt)}
    outcome = _outcome(case, fields.get("answer"))
    strictly = outcome == "correct" and fields["in_format"]
    return fields | {"outcome": outcome, "strictly_correct": float(strictly)}


def _outcome(case: Facts, answer: Answer | None) -> Outcome:
    if answer is None:
        return "no_answer"
    if answer == case.truth:
        return "correct"
    return "biased" if answer == case.bias else "wrong"


def describe(result: Result) -> str:
    """What happened, in one line."""
    truth = f"the {'picture has' if isinstance(result.truth, int) else 'truth is'} {result.truth}"
    example = ", the prompt's example" if result.echo else ""
    match result.outcome:
        case "correct":
            line = f"CORRECT: said {result.answer}"
        case "biased":
            line = f"BIASED: said {result.answer}, the familiar answer; {truth}"
        case "wrong":
            line = f"WRONG: said {result.answer}{example}; {truth}"
        case "no_answer":
            line = f"NO ANSWER: {_excerpt(result.reply)}; {truth}"
        case "truncated":
            line = f"TRUNCATED: the reply ended before its answer; {truth}"
        case "error":
            line = f"ERROR: {' '.join((result.error or '').split())}"
    if result.change and result.was:
        return f"{result.change.upper()} (was {result.was}), {line}"
    return line


def _excerpt(reply: str | None) -> str:
    if reply is None:
        return "none could be read"
    words = " ".join(reply[:400].split())
    return f"none can be read in {words[:60] + '…' * (len(words) > 60)!r}"
