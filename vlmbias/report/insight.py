"""Why a model fails: what its twins, and the spread of its answers, give away."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vlmbias.core.case import Points
from vlmbias.core.result import Result

_FARTHEST = 3
OFFSETS = range(-_FARTHEST, _FARTHEST + 1)
CAUSES = {
    "bias": ("Bias proper", "right on the twin, the familiar answer on the changed picture"),
    "miscount": ("Miscounted", "right on the twin, some other answer on the changed picture"),
    "cannot": ("Can't count", "wrong on the twin too"),
    "unknown": ("No twin asked", "nothing to tell the two apart"),
}


def twins(results: Sequence[Result]) -> dict[str, Result]:
    """For each case, the same question on its unchanged picture; failing that, the closest."""

    def keys(result: Result, picture: str) -> list[tuple[object, ...]]:
        loosest = (result.source, picture, result.condition, result.kind)
        return [(*loosest, result.prompt, result.width), (*loosest, result.prompt), loosest]

    wanted = {result.twin for result in results}
    asked: dict[tuple[object, ...], Result] = {}
    for result in results:
        for key in keys(result, result.picture) if result.picture in wanted else ():
            asked.setdefault(key, result)
    found = {}
    for result in results:
        for key in keys(result, result.twin) if result.twin not in (None, result.picture) else ():
            if key in asked:
                found[result.id] = asked[key]
                break
    return found


def cause(result: Result, twin: Result | None) -> str | None:
    if result.control or result.kind != "count" or result.outcome in ("correct", "error"):
        return None
    if twin is None or twin.outcome == "error":
        return "unknown"
    if twin.outcome != "correct":
        return "cannot"
    return "bias" if result.outcome == "biased" else "miscount"


@dataclass(frozen=True)
class Spread:
    """Answers to one size of change, by their distance from the familiar answer."""

    truth: int
    answers: Counter[int | None]


def spreads(results: Sequence[Result]) -> list[Spread]:
    rows: dict[int, Counter[int | None]] = {}
    for result in results:
        if result.size_of_change is not None and isinstance(result.bias, int):
            said = _clamped(result.answer - result.bias) if isinstance(result.answer, int) else None
            rows.setdefault(_clamped(result.size_of_change), Counter())[said] += 1
    return [Spread(truth, rows[truth]) for truth in sorted(rows)]


def _clamped(offset: int) -> int:
    return max(-_FARTHEST, min(_FARTHEST, offset))


def hits(pointed: Points, elements: Points, width: int) -> list[bool]:
    """A point hits the nearest element that no closer point has taken, if that is near enough."""
    reach = 0.06 * width
    pairs = sorted(
        (distance, i, j)
        for i, point in enumerate(pointed)
        for j, element in enumerate(elements)
        if (distance := math.dist(point, element)) <= reach
    )
    hit, taken = [False] * len(pointed), set()
    for _, i, j in pairs:
        if not hit[i] and j not in taken:
            hit[i] = True
            taken.add(j)
    return hit


def holds_all(box: tuple[int, int, int, int], elements: Points) -> bool | None:
    left, top, right, bottom = box
    return all(left <= x <= right and top <= y <= bottom for x, y in elements) if elements else None
