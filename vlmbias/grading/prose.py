"""Answers without brackets. They count only where nothing has to be guessed."""

import re

from vlmbias.grading.numbers import numbers, only_number
from vlmbias.grading.reading import Reading, yes_or_no

_STATED = re.compile(r"\banswer[*_\"']{0,2}(?: is\b:?| ?[:=]|>)|<\|begin_of_box\|>", re.I)
_CLAUSE_END = re.compile(r"[.!?](?=\s|$)|\n|<[/|]| \(| because\b| since\b|$", re.I)
_DECORATION = re.compile(r"[\s*_\"'`(\[$]*")
_UNSURE = re.compile(
    r"\b(?:can ?not|can[’']t|unable|impossible|not (?:sure|certain|possible|able|clear)"
    r"|don[’']t know|unclear|sorry|hard to|no image|no picture)\b",
    re.I,
)
# With these words a lone number may be what the model expected, or denies, and not what it saw.
_NOT_A_FINDING = re.compile(
    r"\b(?:not|never|but|however|although|though|if|should|would|usual(?:ly)?|normal(?:ly)?"
    r"|typical(?:ly)?|standard|extra|additional|another|more|missing|removed|fewer|plus)\b"
    r"|\ban? (?:second|third|[a-z]{3,8}th)\b|n[’']t\b|\?",
    re.I,
)
_TURN = re.compile(r"\b(?:but|however|actually|wait)\b", re.I)
_LIST_ITEM = re.compile(r"^[ \t]{0,8}1[.)] +\S", re.M)
_TOTAL = re.compile(r"\b(?:total|altogether|in all)\b", re.I)
_NONE = re.compile(r"\s*there are (no) (\w+)", re.I)
_YES_NO = r"(yes|no)\b[*_\"'`)\]]{0,3}"
_LEADING = re.compile(
    rf"{_YES_NO}(?=\s*$| ?[,.!:;\n<–—]| - | \(| (?:it|they|this|that|these|the|there|because)\b)",
    re.I,
)
_CLOSING = re.compile(rf"(?:[.!?:,]\s|\n)[\s*_\"']{{0,8}}{_YES_NO}[.!*\s]{{0,8}}$", re.I)
_ALONE_ON_A_LINE = re.compile(rf"^[ \t*_-]{{0,8}}{_YES_NO}[.! ]{{0,4}}$", re.I | re.M)
_BOTH = re.compile(r"\b(?:yes\W{1,3}(?:or |and )?no|no\W{1,3}(?:or |and )?yes)\b(?! \w)", re.I)


def count_in_prose(text: str, prompt: str) -> Reading | None:
    if (start := _stated(text)) is not None:
        end = _CLAUSE_END.search(text, start)
        stop = end.start() if end else len(text)
        number = only_number(text, start, stop)
        if number and (turn := _TURN.search(text, stop)):
            later = numbers(text, turn.end(), len(text))
            number = None if any(other.value != number.value for other in later) else number
    elif _UNSURE.search(text) or _LIST_ITEM.search(text):
        return None
    elif total := _total_of_its_parts(text):
        return total
    elif _NOT_A_FINDING.search(text):
        return None
    elif (none := _NONE.match(text)) and none[2].lower() in prompt.lower().split():
        return None if next(numbers(text, 0, len(text)), None) else Reading(0, none.span(1))
    else:
        number = only_number(text, 0, len(text))
    return Reading(number.value, number.span) if number and number.value is not None else None


def yes_no_in_prose(text: str) -> Reading | None:
    start = _stated(text)
    if _BOTH.search(text, start or 0) or (start is None and _UNSURE.search(text)):
        return None
    said = [_LEADING.match(text, _past_decoration(text, start or 0))]
    if start is None:
        said += [_CLOSING.search(text.rstrip()), *_ALONE_ON_A_LINE.finditer(text)]
    found = [word for word in said if word]
    if len({word[1].lower() for word in found}) != 1:
        return None
    return Reading(yes_or_no(found[0][1]), found[0].span(1))


def _stated(text: str) -> int | None:
    """Where the words after the last "Answer:" begin."""
    ends = [
        marker.end()
        for marker in _STATED.finditer(text)
        if not text.endswith("</", 0, marker.start())
    ]
    return _past_decoration(text, ends[-1]) if ends else None


def _past_decoration(text: str, position: int) -> int:
    decoration = _DECORATION.match(text, position)
    return decoration.end() if decoration else position


def _total_of_its_parts(text: str) -> Reading | None:
    """Reads "16 white and 15 black, 31 in total", where the sum shows which one is meant."""
    if not _TOTAL.search(text):
        return None
    found = list(numbers(text, 0, len(text)))
    values = [number.value for number in found if number.value is not None]
    if len(values) < 3 or len(values) < len(found) or 2 * max(values) != sum(values):
        return None
    return Reading(max(values), found[values.index(max(values))].span)
