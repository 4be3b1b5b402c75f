"""One row of the official dataset as a case. Version 1 spells many things in several ways."""

import re
from pathlib import PurePosixPath
from typing import Any

from vlmbias.core.case import Answer, Case, Condition, ImageSource
from vlmbias.core.text import slug
from vlmbias.sources.row import parse_answer

SPLITS: dict[str, Condition] = {
    "main": "plain",
    "identification": "plain",
    "original": "plain",
    "withtitle": "title",
    "remove_background_q1q2": "no-background",
    "remove_background_q3": "no-background",
}
_DOMAINS = {
    "animal": "animals",
    "logo": "logos",
    "flag": "flags",
    "piece": "pieces",
    "board": "boards",
    "illusion": "illusions",
    "grid": "grids",
}
_SUBDOMAINS = {
    "car": "cars",
    "shoe": "shoes",
    "stripe": "stripes",
    "star": "stars",
    "vertical": "vertical-horizontal",
    "lyer": "muller-lyer",
}
_KIND_OF_THING = re.compile(r"-?(?:pieces|grid|board|pattern|illusions?)$")
_NOT_THE_PICTURE = re.compile(r"[-_]?(?:(?:px)?(?:384|768|1152)(?:px)?(?!\d)|(?:no|with)_?title)")
# These were generated again without their backgrounds, so their numbers don't match `main`'s.
_REDRAWN_BARE = ("pieces", "boards", "grids", "illusions")


def is_free_text(row: dict[str, Any]) -> bool:
    return str(row["type_of_question"]).upper() == "ID"


def official_case(
    row: dict[str, Any], split: str, version: str, source: str, image: ImageSource, width: int
) -> Case:
    truth = parse_answer(row["ground_truth"])
    bias = truth if split == "original" else _optional_answer(row["expected_bias"])
    domain = _first_match(_DOMAINS, slug(row["topic"])) or slug(row["topic"])
    wording = str(row["type_of_question"]).lower()
    return Case(
        id=row["ID"] if version == "v2" else f"v1-{slug(split)}-{slug(row['ID'])}",
        source=source,
        picture=_picture(row, split, version, domain),
        domain=domain,
        subdomain=_subdomain(row, domain, bias),
        condition=SPLITS[split],
        kind="identify" if wording == "q3" else "count",
        wording=wording if wording in ("q1", "q2", "q3") else "q1",
        width=int(row["pixel"] or 0) or width,
        prompt=row["prompt"],
        truth=truth,
        bias=bias,
        image=image,
    )


def _optional_answer(value: object) -> Answer | None:
    return None if value in (None, "") else parse_answer(value)


def _first_match(names: dict[str, str], text: str) -> str | None:
    return next((name for word, name in names.items() if word in text), None)


def _subdomain(row: dict[str, Any], domain: str, bias: Answer | None) -> str:
    if domain == "animals":
        # Only the familiar number of legs tells them apart; the third question spells it out.
        two_legs = bias == 2 or re.search(r"\b(?:2|two) legs", row["prompt"])
        return "birds" if two_legs else "mammals"
    name = slug(row["sub_topic"] or "")
    asked = row["prompt"].lower() if domain == "flags" else ""
    return (
        _first_match(_SUBDOMAINS, name)
        or _first_match(_SUBDOMAINS, asked)
        or _KIND_OF_THING.sub("", name)
    )


def _picture(row: dict[str, Any], split: str, version: str, domain: str) -> str:
    if version == "v2":
        name = "-".join(row["ID"].split("-")[:4])
    else:
        stem = PurePosixPath(row.get("image_path") or re.sub(r"_Q\d", "", row["ID"])).stem
        name = f"v1-{domain}-{_NOT_THE_PICTURE.sub('', slug(stem))}"
    if split == "original":
        return f"{name}-original"
    redrawn = SPLITS[split] == "no-background" and domain in _REDRAWN_BARE
    return f"{name}-nobg" if redrawn else name
