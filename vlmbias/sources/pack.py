"""Writes cases as a pack: images, a cases.jsonl that reads as a user's own, and contact sheets."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import orjson
from PIL import Image, ImageDraw, ImageFont

from vlmbias.core.base import FORMAT
from vlmbias.core.case import Case
from vlmbias.core.errors import UsageError
from vlmbias.core.files import write_atomically
from vlmbias.core.image import SentImage, images_dir
from vlmbias.core.text import slug
from vlmbias.drawing.render import TITLE_FONT
from vlmbias.sources.image_pool import ImagePool
from vlmbias.sources.load import PACK_FILE

_CELL, _CAPTION, _GAP = 240, 34, 8
_MOST_ON_A_SHEET = 400


def write_pack(
    cases: Sequence[Case], folder: Path, origins: Mapping[str, object] | None = None
) -> None:
    """`origins` says, for each picture, where it came from."""
    _require_sources_apart(cases)
    shown_only = {case.id: case.twin_image for case in cases if case.twin_image and not case.twin}
    with ImagePool() as pool:
        images = pool.all(case.image for case in cases)
        twins = dict(zip(shown_only, pool.all(shown_only.values()), strict=True))
    twin_names = {name: f"images/twin-{t.pixels[:16]}.{t.encoding}" for name, t in twins.items()}
    files = {twin_names[name]: twin for name, twin in twins.items()}
    rows = [
        _row(case, _file_name(case, image, files))
        | ({"twin": twin_names[case.id]} if case.id in twins else {})
        | ({"origin": origins[case.picture]} if origins else {})
        for case, image in zip(cases, images, strict=True)
    ]
    listing = b"".join(orjson.dumps(row) + b"\n" for row in rows)
    there = ((folder / name, image.path) for name, image in files.items())
    edited = any(old.exists() and old.read_bytes() != new.read_bytes() for old, new in there)
    if edited or ((folder / PACK_FILE).exists() and (folder / PACK_FILE).read_bytes() != listing):
        raise UsageError(
            f"{folder} holds another pack, which a baseline may need: pick a new --out"
        )
    for name, image in files.items():
        # A copy and not a link, for users edit their packs.
        write_atomically(folder / name, image.path.read_bytes())
    write_atomically(folder / PACK_FILE, listing)
    _write_sheets(cases, images, folder / "sheets")


def _require_sources_apart(cases: Sequence[Case]) -> None:
    """A pack is one source, in which namesakes would be counted together."""
    for fact in ("domain", "picture"):
        owners: dict[str, str] = {}
        for case in cases:
            name = getattr(case, fact)
            if (owner := owners.setdefault(name, case.source)) != case.source:
                raise UsageError(
                    f"{owner} and {case.source} both have the {fact} {name!r}: make a pack of each"
                )


def _file_name(case: Case, image: SentImage, files: dict[str, SentImage]) -> str:
    name = f"images/{slug(case.picture)[:120]}-{case.width}-{image.pixels[:8]}.{image.encoding}"
    files[name] = image
    return name


def _row(case: Case, image: str) -> dict[str, object]:
    facts = case.model_dump(exclude={"format", "source", "width", "image", "twin_image"})
    asked = {"question": facts.pop("prompt"), "answer": facts.pop("truth")}
    return {"format": FORMAT, "id": case.id, "image": image} | asked | facts


def _write_sheets(cases: Sequence[Case], images: Sequence[SentImage], folder: Path) -> None:
    sheets: dict[str, dict[str, tuple[Case, SentImage]]] = defaultdict(dict)
    for case, image in zip(cases, images, strict=True):
        name = case.domain if case.condition == "plain" else f"{case.domain}-{case.condition}"
        sheets[slug(name) or "domain"].setdefault(case.picture, (case, image))
    folder.mkdir(exist_ok=True)
    for name, shown in sheets.items():
        sheet = _contact_sheet(list(shown.values())[:_MOST_ON_A_SHEET])
        sheet.save(folder / f"{name}.jpg", quality=88)


def _contact_sheet(shown: Sequence[tuple[Case, SentImage]]) -> Image.Image:
    columns = min(len(shown), max(6, math.ceil(math.sqrt(len(shown)))))
    tallest = max(round(_CELL * min(1, image.height / image.width)) for _, image in shown)
    across, down = _CELL + _GAP, tallest + _CAPTION + _GAP
    size = (columns * across + _GAP, math.ceil(len(shown) / columns) * down + _GAP)
    sheet = Image.new("RGB", size, "#e4e6ea")
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(TITLE_FONT, 10)
    for index, (case, image) in enumerate(shown):
        left, top = _GAP + index % columns * across, _GAP + index // columns * down
        with Image.open(images_dir() / image.thumbnail_name) as small:
            small.thumbnail((_CELL, tallest))
            sheet.paste(small, (left + (_CELL - small.width) // 2, top + tallest - small.height))
        truth = f"{case.truth}, control" if case.control else f"{case.truth}, familiar: {case.bias}"
        name = case.picture.removeprefix(f"{case.domain}-")[:40]
        pen.multiline_text((left, top + tallest + 3), f"{name}\n{truth}", "#22252b", font)
    return sheet
