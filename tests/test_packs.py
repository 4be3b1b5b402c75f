"""`vlmbias generate` on a user's own cases."""

import json

GENERATE = ("generate", "--cases", "cases.csv", "--out", "pack")


def test_sources_that_a_pack_would_count_together_are_refused(project):
    project.cases(2, domain="hands")
    project.cases(2, "more.csv", domain="hands")
    project.vlmbias(*GENERATE, "--cases", "more.csv").refused("both have the domain 'hands'")


def test_a_twin_that_is_only_shown_comes_along(project):
    project.cases(1, twin=project.image("before.png", 77))
    assert project.vlmbias(*GENERATE).code == 0
    twin = json.loads((project.folder / "pack/cases.jsonl").read_text())["twin"]
    assert (project.folder / "pack" / twin).read_bytes() == (
        project.folder / "before.png"
    ).read_bytes()
    project.run("--cases", "pack").says("pass", 0)


def test_an_edited_image_is_not_written_over(project):
    project.cases(1)
    assert [project.vlmbias(*GENERATE).code for _ in range(2)] == [0, 0]
    (image,) = (project.folder / "pack/images").iterdir()
    image.write_bytes(b"retouched")
    project.vlmbias(*GENERATE).refused("holds another pack")
    assert image.read_bytes() == b"retouched"


def test_the_projects_cases_are_what_is_frozen(project):
    project.cases(3)
    project.write("pyproject.toml", '[tool.vlmbias]\ncases = ["cases.csv"]')
    assert "Wrote 3 cases" in project.vlmbias("generate", "--out", "pack").out
