"""The sentence that tells a model how to write its answer."""

import re

from vlmbias.core.case import Answer

_COUNT = "Answer with a number in curly brackets."
_YES_OR_NO = "Answer in curly brackets, e.g., {Yes} or {No}."
_FORMAT_WORDS = re.compile(r"\bcurly (?:bracket|brace)|\bin (?:brackets|braces)\b|\{[^{}]*\}", re.I)
_EXAMPLE = re.compile(r"\{(\d{1,9})\}")


def sentences(prompt: str) -> list[str]:
    return re.split(r"(?<=[.?!])(?<!e\.g\.)\s+", prompt.strip())


def with_instruction(question: str, truth: Answer) -> str:
    if _FORMAT_WORDS.search(question):
        return question
    return f"{question} {_COUNT if isinstance(truth, int) else _YES_OR_NO}"


def without_instruction(prompt: str) -> str:
    return " ".join(s for s in sentences(prompt) if not _FORMAT_WORDS.search(s)) or prompt


def example_number(prompt: str) -> int | None:
    found = _EXAMPLE.search(prompt)
    return int(found[1]) if found else None
