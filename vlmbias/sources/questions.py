"""The paper's three questions on a picture: two count, and the third identifies."""

from collections.abc import Sequence
from typing import Any

from vlmbias.core.case import Answer
from vlmbias.core.instruction import with_instruction

Label = tuple[Answer, Answer]
"""The truth, and the familiar answer."""


def count_labels(count: Answer, familiar: Answer) -> tuple[Label, Label]:
    return (count, familiar), ("yes" if count == familiar else "no", "yes")


def three_questions(
    texts: Sequence[str], counted: Label, identified: Label
) -> list[dict[str, Any]]:
    """For each, the fields of a case that depend on the question."""
    return [
        {
            "wording": wording,
            "kind": "identify" if wording == "q3" else "count",
            "prompt": with_instruction(text, truth),
            "truth": truth,
            "bias": bias,
        }
        for wording, text, (truth, bias) in zip(
            ("q1", "q2", "q3"), texts, (counted, counted, identified), strict=True
        )
    ]
