"""A case with what the model made of it."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from vlmbias.core.base import Frozen
from vlmbias.core.case import Answer, Facts, Points
from vlmbias.core.image import SentImage
from vlmbias.core.reply import Crop, Tokens

Outcome = Literal["correct", "biased", "wrong", "no_answer", "truncated", "error"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Change = Literal["regressed", "became biased", "changed", "fixed", "new"]
CHANGES: tuple[Change, ...] = get_args(Change)


class Grade(Frozen):
    outcome: Outcome
    answer: Answer | None = None

    def __str__(self) -> str:
        return self.outcome if self.answer is None else f"{self.outcome} {self.answer}"


def commonest(draws: Sequence[Grade]) -> Grade:
    """The commonest answer of the commonest outcome; of equals, the first."""
    if len(draws) == 1:
        return draws[0]
    outcomes, grades = Counter(draw.outcome for draw in draws), Counter(draws)
    return max(draws, key=lambda draw: (outcomes[draw.outcome], grades[draw]))


class Result(Facts):
    """A line of results.jsonl. One read from a baseline has no reply, and what goes with it."""

    outcome: Outcome
    answer: Answer | None = None
    draws: tuple[Grade, ...] = ()
    """Every grade, when the case was asked more than once. `outcome` is the commonest."""
    reply: str | None = None
    reasoning: str = ""
    earlier: tuple[str, ...] = ()
    span: tuple[int, int] | None = None
    """Where in the reply the answer was read."""
    in_format: bool = False
    strictly_correct: float = 0.0
    """Correct and in format; as a share, when the case was asked more than once."""
    echo: bool = False
    """The answer is the number that the prompt gave as an example."""
    error: str | None = None
    tokens: Tokens = Tokens()
    seconds: float = 0.0
    reused: bool = False
    image: SentImage | None = None
    twin_image: SentImage | None = None
    points: Points = ()
    pointed: Points = ()
    crops: tuple[Crop, ...] = ()
    calls_made: int = 0
    test: str = ""
    gated: bool = True
    """False where only a user's own assertions judge the case."""
    change: Change | None = None
    was: Grade | None = None

    @property
    def grade(self) -> Grade:
        return Grade(outcome=self.outcome, answer=self.answer)

    def share(self, outcome: Outcome) -> float:
        if not self.draws:
            return float(self.outcome == outcome)
        return sum(draw.outcome == outcome for draw in self.draws) / len(self.draws)
