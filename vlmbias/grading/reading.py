"""An answer, and where it was found."""

from typing import NamedTuple

from vlmbias.core.case import Answer


class Reading(NamedTuple):
    answer: Answer
    span: tuple[int, int]
    in_format: bool = False


def yes_or_no(word: str) -> Answer:
    return "yes" if word.lower() == "yes" else "no"
