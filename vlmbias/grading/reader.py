"""The answer in a reply: the last {...} that isn't empty or a repeat of the instruction."""

import re
from collections.abc import Iterator
from functools import lru_cache

from vlmbias.core.instruction import sentences
from vlmbias.grading.numbers import only_number
from vlmbias.grading.prose import count_in_prose, yes_no_in_prose
from vlmbias.grading.reading import Reading, yes_or_no

VERSION = 1
"""Goes up when a reply would be read differently, because baselines then aren't comparable."""

# One character for one, so that positions in the reply hold.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3002: ord(".")}
_GROUP = r"\\?\{[^{}]{0,24}\}"
_INSTRUCTION = re.compile(
    r"\b(?:brackets|braces)[\s,(]{0,3}(?:e\.?g\.?|for example|for instance|such as)[\s,:]{0,3}"
    rf"{_GROUP}(?: or {_GROUP})?"
    r"|\{yes\\?\}[\s*`]{0,3}(?:or|/)[\s*`\\]{0,3}\{no\\?\}",
    re.IGNORECASE,
)
_LATEX_FRAME = re.compile(r"\\(?:begin|end)\{[a-z*]{1,16}\}")
_LATEX_WORDS = re.compile(r"\\(?:text|mathrm|textbf|mathbf)$")
_LATEX_MATH = re.compile(r"(?:[\w)][\^_]|\\[dt]?frac(?:\{[^{}]*\})?|\\sqrt)$")
_ALTERNATIVE = re.compile(
    r"\{([^{}]*)\}[\s*$,]{0,4}(?:n?or(?: maybe| perhaps| possibly)?|and|to|/|-|–)"
    r"[\s*$\\]{0,4}(?:boxed)?$",
    re.I,
)
_DENIED = re.compile(r"(?:\bnot|n[’']t|\brather than|\binstead of)[ *$\\]{1,4}(?:boxed)?$", re.I)
_NAMED_VALUE = re.compile(
    r"[\"'](?:final_)?(?:answer|count|total)[\"']\s?:\s?([^,}\n]{1,40})", re.I
)
_BRACE = re.compile(r"[{}]")
_CONTENT = re.compile(r"[^\s{}\\]")
# Not the "no" of "no idea".
_YES_NO = re.compile(r"(?<![a-z])(?:yes|no(?! (?!or\b|and\b|it\b|they\b)[a-z]))(?![a-z])", re.I)


def read_answer(said: str, prompt: str, *, wants_number: bool) -> Reading | None:
    """`said` is the reply without its reasoning."""
    text = _without_repeats(said.translate(_FULL_WIDTH), prompt)
    denied = False
    for start, end in _groups_from_last(text):
        before = text[max(0, start - 48) : start]
        reading = _in_brackets(text, start + 1, end, wants_number)
        if _DENIED.search(before):
            denied = True
            continue
        if reading is None and _LATEX_WORDS.search(before):
            continue
        if reading is None or _LATEX_MATH.search(before):
            return None
        other = _ALTERNATIVE.search(before)
        return None if other and other[1] != text[start + 1 : end] else reading
    if denied:
        return None
    return count_in_prose(text, prompt) if wants_number else yes_no_in_prose(text)


def _without_repeats(text: str, prompt: str) -> str:
    for pattern in (*_prompt_sentences(prompt), _INSTRUCTION, _LATEX_FRAME):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


@lru_cache(maxsize=4096)
def _prompt_sentences(prompt: str) -> tuple[re.Pattern[str], ...]:
    # A short sentence, such as "{5}", could as well be the model's own.
    return tuple(_literal(s) for s in sentences(prompt) if len(s.split()) >= 4)


@lru_cache(maxsize=4096)
def _literal(sentence: str) -> re.Pattern[str]:
    return re.compile(re.escape(sentence.removesuffix(".")), re.IGNORECASE)


def _groups_from_last(text: str) -> Iterator[tuple[int, int]]:
    """The outermost pairs of braces that hold something."""
    opened: list[int] = []
    outermost: list[tuple[int, int]] = []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            start = opened.pop()
            while outermost and outermost[-1][0] > start:
                outermost.pop()
            outermost.append((start, brace.start()))
    return (pair for pair in reversed(outermost) if _CONTENT.search(text, *pair))


def _in_brackets(text: str, start: int, end: int, wants_number: bool) -> Reading | None:
    named = list(_NAMED_VALUE.finditer(text, start, end))
    if len(named) == 1:
        start, end = named[0].span(1)
    if wants_number:
        number = only_number(text, start, end)
        if number is None or number.value is None:
            return None
        return Reading(number.value, number.span, in_format=True)
    words = list(_YES_NO.finditer(text, start, end))
    if len({word[0].lower() for word in words}) != 1:
        return None
    return Reading(yes_or_no(words[0][0]), words[0].span(), in_format=True)
