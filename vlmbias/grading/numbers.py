"""The numbers in a text, in digits or in words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_NUMBER = re.compile(
    r"(?<![a-z\d_])(?:(?P<digits>\d+(?:[.,]\d+)*)"
    rf"|(?P<words>(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?"
    rf"|{_SMALL.replace(' ', '|')})"
    r"|hundred|thousand|million|dozens?|half|pairs?)(?![a-z\d_])",
    re.IGNORECASE | re.ASCII,
)
_WHOLE = re.compile(r"(\d{1,9}|\d{1,3}(?:,\d{3}){1,2})(?:\.0+)?")

# A number that names a place or describes a shape counts nothing.
_LABEL_BEFORE = re.compile(r"\b(?:row|column|cell|step|figure|image|rank|file) $", re.I)
_LABEL_AFTER = re.compile(r"-(?:pointed|sided|dimensional)\b", re.I)
_PRONOUN_BEFORE = re.compile(
    r"\b(?:this|that|the|which|no|each|any|every|another|attach|upload|provide|send|share) $", re.I
)
_PRONOUN_AFTER = re.compile(r" (?:of|another|can|could|might|would|cannot)\b", re.I)
# Negative, a bound, a share or a size: a number, but no count.
_INEXACT_BEFORE = re.compile(
    r"(?:(?<![\w-])[-−]|\.(?<![\w)]\.)|[<>≤≥](?<![a-z|]>) ?=? ?"
    r"|\b(?:than|least|most|over|under|up to|not|minus) )$",
    re.I,
)
_INEXACT_AFTER = re.compile(
    r"\+|\s?%| or (?:more|less|fewer)\b| ?(?:[x×]|by) ?\d| (?:on )?(?:each|per)\b", re.I
)
# What a number counts: "2 front legs and 2 hind legs" are parts, and no repeat.
_THING = re.compile(r"(?: [a-z]{1,20}){1,4}", re.I)


class Number(NamedTuple):
    value: int | None
    """None: not a whole count."""
    span: tuple[int, int]


def numbers(text: str, start: int, end: int) -> Iterator[Number]:
    for found in _NUMBER.finditer(text, start, end):
        before = text[max(start, found.start() - 10) : found.start()]
        after = text[found.end() : min(end, found.end() + 16)]
        if _LABEL_BEFORE.search(before) or _LABEL_AFTER.match(after):
            continue
        if found[0].lower() == "one" and (
            _PRONOUN_BEFORE.search(before) or _PRONOUN_AFTER.match(after)
        ):
            continue
        inexact = _INEXACT_BEFORE.search(before) or _INEXACT_AFTER.match(after)
        yield Number(None if inexact else _value(found), found.span())


def _value(found: re.Match[str]) -> int | None:
    if found["words"]:
        return sum(_VALUES[word] for word in re.split("[- ]", found["words"].lower()))
    whole = _WHOLE.fullmatch(found["digits"] or "")
    return int(whole[1].replace(",", "")) if whole else None


def only_number(text: str, start: int, end: int) -> Number | None:
    """The one whole number that this stretch gives, however often it gives it of one thing."""
    last, things = None, {""}
    for number in numbers(text, start, end):
        thing = _THING.match(text, number.span[1], end)
        things.add(thing[0].lower().strip() if thing else "")
        if number.value is None or (last and number.value != last.value) or len(things) > 2:
            return None
        last = number
    return last
