"""What holds across all built-in domains. Each one's truths are tested in drawing/."""

import json
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from vlmbias.core.base import digest
from vlmbias.core.case import CONDITIONS
from vlmbias.core.instruction import example_number
from vlmbias.drawing import domains
from vlmbias.drawing.render import render
from vlmbias.gate.sample import counted, grouped
from vlmbias.sources.load import load_cases

IN_THE_PAPER = dict(animals=91, logos=69, flags=40, pieces=48, boards=28, illusions=132, grids=56)  # noqa: C408
PINNED = json.loads((Path(__file__).parent / "drawing/pinned.json").read_text())
EACH_DOMAIN = pytest.mark.parametrize("domain", domains.DOMAINS)


@pytest.fixture(scope="module")
def cases():
    return load_cases(["builtin"], conditions=CONDITIONS).cases


@EACH_DOMAIN
def test_a_domain_is_as_large_as_the_papers_and_cannot_be_guessed(cases, domain):
    ours = [case for case in counted(cases) if case.domain == domain]
    assert len({case.picture for case in ours}) >= IN_THE_PAPER[domain]
    for guess in (lambda case: case.size_of_change or case.truth, lambda case: case.truth):
        assert max(Counter(map(guess, ours)).values()) <= len(ours) / 2


def test_every_picture_has_all_widths_questions_and_conditions(cases):
    for same in grouped(cases, lambda case: case.picture).values():
        assert len({(case.width, case.wording, case.condition) for case in same}) == len(same) == 27


def test_every_change_has_a_twin_that_is_asked_the_same_as_a_control(cases):
    asked = {(c.picture, c.condition, c.width, c.prompt): c for c in cases}
    for case in (case for case in cases if not case.control):
        twin = asked[case.twin, case.condition, case.width, case.prompt]
        assert twin.control
        assert case.domain == "illusions" or twin.truth == case.bias


def test_counting_questions_give_nothing_away(cases):
    for case in (case for case in cases if case.kind == "count"):
        assert example_number(case.prompt) is None
        assert case.subject.lower() not in case.prompt.lower()
        assert len(case.points) == (case.truth if isinstance(case.truth, int) else 2)


@EACH_DOMAIN
def test_seeds_give_other_pictures(domain):
    def drawn(seed):
        return {render(p.draw(), 96).tobytes() for p in domains.pictures(domain, seed).values()}

    first = drawn(0)
    assert len(first & drawn(1)) < 0.05 * len(first)


@EACH_DOMAIN
def test_pixels_change_only_with_the_version(domain):
    scenes = [picture.draw() for picture in domains.pictures(domain, 0).values()]
    pixels = digest(
        *(render(s, 192, bare=bare).tobytes() for s in scenes for bare in (False, True))
    )
    # A new version gets a new line in pinned.json. Old lines never change.
    assert pixels == PINNED.get(f"{domain} {domains.version(domain)}")


def test_a_run_draws_only_what_it_selects_and_collecting_draws_nothing(project, tmp_path):
    project.env["VLMBIAS_CACHE"] = str(cache := tmp_path / "cold")
    assert project.run("--cases", "builtin", "--collect-only", "-q").code == 0
    assert not (cache / "images").exists()
    selection = ("--cases", "builtin", "-m", "flags", "-k", "cuba and 384")
    first = project.run(*selection).results
    images = sorted(cache.glob("images/*.png"))
    assert len(images) == len(first) / 3 == 3

    images[0].write_bytes(images[0].read_bytes()[:100])
    images[1].unlink()
    project.run(*selection)
    assert [asked.image.convert("RGB").width for asked in project.server.asked] == [384] * 9


def test_a_generated_pack_is_the_builtin_set_frozen(project):
    conditions = [word for condition in CONDITIONS for word in ("--condition", condition)]
    assert project.vlmbias("generate", "--out", "pack", "--cases", "smoke", *conditions).code == 0
    rows = list(map(json.loads, (project.folder / "pack/cases.jsonl").read_text().splitlines()))
    columns = (
        "image question answer bias domain subdomain subject id picture twin points kind control"
    )
    assert all(row.keys() >= {*columns.split(), "format"} for row in rows)
    assert {Image.open(project.folder / "pack" / row["image"]).width for row in rows} == {384}
    assert {sheet.stem for sheet in project.folder.glob("pack/sheets/*")} >= set(domains.DOMAINS)

    drawn = project.run("--cases", "smoke", *conditions, "--snapshot-update")
    assert list(drawn.summary["conditions"]) == list(CONDITIONS)
    frozen = project.run("--cases", "pack", *conditions)
    assert "only" not in frozen.says("pass", 0)
    assert frozen.summary["domains"].keys() == drawn.summary["domains"].keys()
    project.run("--cases", "smoke", "--seed", "1").refused("its pixels differ")
    project.vlmbias("generate", "--out", "pack", "--cases", "smoke", "--seed", "1").refused(
        "another pack"
    )
