"""The gallery's data. A small index is loaded at once, and each card's details when wanted."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from vlmbias.core.result import CHANGES, OUTCOMES, Result
from vlmbias.gate import sample
from vlmbias.report import insight
from vlmbias.report.images import ImageShelf
from vlmbias.report.report import Report, urgency

CARDS_A_CHUNK = 100
_LONGEST_SHOWN = 100_000


class Gallery:
    def __init__(self, report: Report, shelf: ImageShelf) -> None:
        self._report, self._shelf = report, shelf
        self._twins = insight.twins(report.results)
        groups = sample.grouped(report.results, lambda r: (r.source, r.picture, r.condition))
        self._cards = sorted(_interleaved(list(groups.values())), key=_card_urgency)
        self._domain = sample.domain_namer(report.results)
        self._broken = report.history.first_broken if report.history else {}
        every = report.manifest.report.report_images == "all"
        shown = [
            r
            for r in report.results
            if every or r.outcome != "correct" or r.change not in (None, "new")
        ]
        shown += [self._twins[result.id] for result in shown if result.id in self._twins]
        self._full_size = {result.image.name for result in shown if result.image}

    def index(self) -> dict[str, Any]:
        """Columns of small numbers, for the filters: a card's cases follow one another."""
        cases = [result for card in self._cards for result in card]
        columns: dict[str, Sequence[str]] = {
            "domain": [self._domain(result) for result in cases],
            "outcome": [result.outcome for result in cases],
            "change": [result.change or "" for result in cases],
            "question": [result.wording or result.kind for result in cases],
            "width": [str(result.width) if result.wording else "" for result in cases],
            "condition": [result.condition for result in cases],
            "picture": ["control" if result.control else "changed" for result in cases],
            "broke": [self._broken.get(result.id, "") for result in cases],
            "cause": [insight.cause(r, self._twins.get(r.id)) or "" for r in cases],
        }
        return {
            "sizes": [len(card) for card in self._cards],
            "cardsAChunk": CARDS_A_CHUNK,
            "command": shlex.join(self._report.manifest.command),
            "columns": {name: _coded(name, values) for name, values in columns.items()},
            "labels": {name: label for name, (label, _) in insight.CAUSES.items()},
        }

    def chunks(self) -> Iterator[list[dict[str, Any]]]:
        for start in range(0, len(self._cards), CARDS_A_CHUNK):
            yield [self._card(card) for card in self._cards[start : start + CARDS_A_CHUNK]]

    def _card(self, results: Sequence[Result]) -> dict[str, Any]:
        first = results[0]
        return {
            "name": first.picture,
            "domain": self._domain(first),
            "condition": first.condition,
            "thumbnail": self._thumbnail(next((r for r in results if r.image), first)),
            "cases": [self._case(result) for result in results],
        }

    def _thumbnail(self, result: Result) -> str | None:
        return self._shelf.keep(result.image.thumbnail_name) if result.image else None

    def _image(self, result: Result) -> str | None:
        image = result.image
        return self._shelf.keep(image.name) if image and image.name in self._full_size else None

    def _case(self, result: Result) -> dict[str, Any]:
        fields = {
            "id": result.id,
            "argument": shlex.quote(f"--case-id={result.id}"),
            "question": result.wording or result.kind,
            "width": result.width,
            "prompt": result.prompt,
            "truth": result.truth,
            "bias": result.bias,
            "outcome": result.outcome,
            "answer": result.answer,
            "change": result.change,
            "was": result.was and vars(result.was),
            "brokeAt": self._broken.get(result.id),
            "draws": [vars(draw) for draw in result.draws],
            "reply": _marked(result),
            "reasoning": _clipped(result.reasoning),
            "earlier": [_clipped(text) for text in result.earlier],
            "inFormat": result.in_format,
            "error": result.error,
            "tokens": vars(result.tokens),
            "seconds": result.seconds,
            "image": self._image(result),
            "size": result.image and (result.image.width, result.image.height),
            "points": result.points,
            "twin": self._twin(result),
        }
        return {
            k: v for k, v in (fields | self._aids(result)).items() if v not in (None, "", [], ())
        }

    def _aids(self, result: Result) -> dict[str, Any]:
        """What the model pointed at, or looked at more closely."""
        if not (result.pointed or result.crops):
            return {}
        hit = insight.hits(result.pointed, result.points, result.width)
        return {
            "pointed": [
                (*p, h if result.points else None) for p, h in zip(result.pointed, hit, strict=True)
            ],
            "crops": [
                {
                    "box": crop.box,
                    "image": self._shelf.keep(crop.image.thumbnail_name),
                    "holdsAll": insight.holds_all(crop.box, result.points),
                }
                for crop in result.crops
            ],
        }

    def _twin(self, result: Result) -> dict[str, Any] | None:
        if twin := self._twins.get(result.id):
            return {
                "id": twin.id,
                "image": self._image(twin) or self._thumbnail(twin),
                "size": twin.image and (twin.image.width, twin.image.height),
                "points": twin.points,
                "truth": twin.truth,
                "answer": twin.answer,
                "outcome": twin.outcome,
            }
        if image := result.twin_image:
            name = image.name if self._image(result) else image.thumbnail_name
            return {"image": self._shelf.keep(name), "size": (image.width, image.height)}
        return None


def _interleaved(cards: list[list[Result]]) -> list[list[Result]]:
    """One of each domain in turn, so that the first page shows them all."""
    by_domain = sample.grouped((card[0] for card in cards), lambda first: first.domain).values()
    place = {id(first): turn for firsts in by_domain for turn, first in enumerate(firsts)}
    return sorted(cards, key=lambda card: place[id(card[0])])


def _card_urgency(card: Sequence[Result]) -> tuple[int, int, bool, bool]:
    counted = sample.counted(card)
    change = min(urgency(result)[0] for result in card)
    regressed = sum(result.change == "regressed" for result in card)
    no_bias = not any(result.outcome == "biased" for result in counted)
    return change, -regressed, all(result.outcome == "correct" for result in card), no_bias


def _coded(name: str, values: Sequence[str]) -> dict[str, Any]:
    usual: Sequence[str] = {
        "outcome": OUTCOMES,
        "change": CHANGES,
        "cause": list(insight.CAUSES),
    }.get(name, ())
    names = sorted(
        set(values),
        key=lambda v: (usual.index(v) if v in usual else 0, v.zfill(6) if v.isdigit() else v),
    )
    code = {value: index for index, value in enumerate(names)}
    return {"names": names, "codes": [code[value] for value in values]}


def _marked(result: Result) -> list[str] | None:
    """The reply in three parts, of which the second is the answer."""
    if result.reply is None:
        return None
    start, end = result.span or (0, 0)
    return [
        _clipped(part)
        for part in (result.reply[:start], result.reply[start:end], result.reply[end:])
    ]


def _clipped(text: str) -> str:
    if len(text) <= _LONGEST_SHOWN:
        return text
    half = _LONGEST_SHOWN // 2
    gap = f"[{len(text) - 2 * half:,} characters left out; see results.jsonl]"
    return f"{text[:half]}\n{gap}\n{text[-half:]}"
