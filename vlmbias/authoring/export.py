"""Accepted pictures become a pack, with their originals as controls."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from PIL import Image

from vlmbias.authoring.subjects import Subject
from vlmbias.authoring.workspace import Item, Workspace
from vlmbias.core.base import digest
from vlmbias.core.case import Case, Condition, ImageSource, Points
from vlmbias.core.errors import UsageError, listed
from vlmbias.core.text import plural, slug
from vlmbias.drawing.domains import WIDTHS
from vlmbias.drawing.picture import counting, counting_bare
from vlmbias.sources.image_cache import keep
from vlmbias.sources.pack import write_pack
from vlmbias.sources.questions import count_labels, three_questions
from vlmbias.sources.reviews import Review


@dataclass(frozen=True)
class _Accepted:
    item: Item
    review: Review
    subject: Subject
    count: int
    twin: _Accepted | None = None

    @property
    def name(self) -> str:
        change = self.count - self.subject.familiar
        how = f"{'plus' if change > 0 else 'minus'}{abs(change)}" if change else "same"
        return f"{slug(self.subject.name)[:40] or 'subject'}-{self.item.id[:8]}-{how}"

    def picture(self) -> tuple[Image.Image, Points]:
        if mark := self.item.record.mark:
            return mark.set_on(self.item.pixels(), self.review.corners, self.count)
        return self.item.pixels(), self.review.points

    @property
    def origin(self) -> dict[str, str]:
        mark = self.item.record.mark
        truth = {"mark": mark.brand, "truth": "drawn"} if mark else {"truth": "clicked in review"}
        return self.item.record.origin | truth


def export(workspace: Workspace, out: Path, domain: str) -> list[str]:
    """Returns what there is to say of it."""
    changed, left_out = _changed_pictures(workspace)
    notes = [f"left out {plural(n, 'picture')}: {why}" for why, n in left_out.items()]
    if not changed:
        raise UsageError(listed(f"{workspace.folder} has no changed picture accepted", notes))
    pictures = {p.name: p for each in changed for p in (each, each.twin) if p}
    cases = [case for each in pictures.values() for case in _cases(each, domain)]
    write_pack(cases, out, {name: each.origin for name, each in pictures.items()})
    if alone := sum(each.twin is None for each in changed):
        notes.append(f"no accepted original, and so no control, for {plural(alone, 'picture')}")
    size = f"{plural(len(changed), 'changed picture')} and {len(pictures) - len(changed)} unchanged"
    return [*notes, f"Wrote {plural(len(cases), 'case')} on {size} to {out}"]


def _changed_pictures(workspace: Workspace) -> tuple[list[_Accepted], Counter[str]]:
    reviews, left_out = workspace.reviews.standing, Counter[str]()
    originals: dict[str | None, _Accepted] = {}
    changed = []
    for item in workspace.items():
        review, record = reviews.get(item.id), item.record
        if review is None or not review.accepted:
            left_out["rejected" if review else "not reviewed"] += 1
            continue
        subject = workspace.subject_of(item)
        count = record.mark.count if record.mark else len(review.points)
        accepted = _Accepted(item, review, subject, count)
        if record.mark:
            changed.append(replace(accepted, twin=replace(accepted, count=subject.familiar)))
        elif record.role == "original" and count == subject.familiar:
            originals[item.id] = accepted
        elif record.role == "original":
            left_out["an original without the familiar count"] += 1
        elif count == subject.familiar:
            left_out["the change was undone"] += 1
        else:
            changed.append(replace(accepted, twin=originals.get(record.original)))
    return changed, left_out


def _cases(accepted: _Accepted, domain: str) -> Iterator[Case]:
    pixels, points = accepted.picture()
    shown: dict[Condition, Image.Image] = {"plain": pixels}
    if accepted.review.box:
        left, top, right, bottom = map(round, accepted.review.box)
        bare = shown["no-background"] = Image.new("RGB", pixels.size, "white")
        bare.paste(pixels.crop((left, top, right, bottom)), (left, top))
    for condition, whole in shown.items():
        for width in WIDTHS:
            scale = width / whole.width
            size = width, max(1, round(whole.height * scale))
            path = keep(whole.resize(size, Image.Resampling.LANCZOS)).path
            image = ImageSource(origin=path, content=digest(path.read_bytes()))
            for question in _questions(accepted):
                name = f"{accepted.name}-{question['wording']}-{width}"
                yield Case(
                    id=name if condition == "plain" else f"{name}-{condition}",
                    source=domain,
                    picture=accepted.name,
                    domain=domain,
                    subject=accepted.subject.name,
                    twin=accepted.twin.name if accepted.twin else None,
                    condition=condition,
                    width=width,
                    image=image,
                    points=tuple((int(x * scale), int(y * scale)) for x, y in points),
                    **question,
                )


def _questions(accepted: _Accepted) -> list[dict[str, Any]]:
    subject = accepted.subject
    identify = counting_bare(subject.feature, subject.familiar).identify
    if accepted.item.record.mark:
        identify = f"Is the logo in this picture the {subject.name} logo?"
    texts = astuple(counting(subject.feature, subject.where, identify))
    return three_questions(texts, *count_labels(accepted.count, subject.familiar))
