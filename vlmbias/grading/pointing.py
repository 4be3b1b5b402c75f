"""The points in a reply, in the formats that pointing models write."""

import re

from vlmbias.core.case import Points

_DECIMAL = r"(\d{1,5}(?:\.\d{1,20})?)"
_MOLMO = re.compile(rf"\bx\d{{0,4}}=\"\s?{_DECIMAL}\"\s{{1,4}}y\d{{0,4}}=\"\s?{_DECIMAL}\"")
_MOLMO_2 = re.compile(r"<points coords=\"([\d ;,]+)\"")
_QWEN = re.compile(rf"\"point(?:_2d)?\"\s?:\s{{0,16}}\[\s*{_DECIMAL}\s?,\s*{_DECIMAL}\s*\]")
_MOONDREAM = re.compile(rf"[\"']x[\"']\s?:\s?{_DECIMAL}\s?,\s*[\"']y[\"']\s?:\s?{_DECIMAL}")
_LIST_END = re.compile(r"\}\s{0,16}\]|</points>")
_NOTHING = re.compile(r"\[\s*\]|\bthere are none\b", re.IGNORECASE)


def read_points(said: str, width: int, height: int) -> Points | None:
    """In pixels. None where the reply doesn't point; no points where it says there are none."""
    lists = {points for part in _LIST_END.split(said) if (points := _points(part, width, height))}
    if lists:
        # Two lists may be a draft and its correction, or two parts of one count.
        return lists.pop() if len(lists) == 1 else None
    return () if _NOTHING.search(said) else None


def _points(said: str, width: int, height: int) -> Points:
    # Each format has its own scale: the number that stands for the image's whole side.
    formats = [
        (_MOLMO.findall(said), 100),
        (_molmo_2(said), 1000),
        (_QWEN.findall(said), 1000),
        (_MOONDREAM.findall(said), 1),
    ]
    for pairs, scale in formats:
        if pairs:
            return tuple(
                (round(float(x) / scale * width, 1), round(float(y) / scale * height, 1))
                for x, y in dict.fromkeys(pairs)
            )
    return ()


def _molmo_2(said: str) -> list[tuple[str, str]]:
    """`coords` holds the image's number, and then a number, x and y for each point."""
    pairs: list[tuple[str, str]] = []
    for coords in _MOLMO_2.findall(said):
        values = re.findall(r"\d{1,5}", coords)
        values = values[len(values) % 3 :]
        pairs += zip(values[1::3], values[2::3], strict=True)
    return pairs
