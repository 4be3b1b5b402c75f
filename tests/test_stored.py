"""What users stored with a released format still opens. The files in stored/ never change."""

import json
import shutil

import pytest
from project import REPOSITORY


@pytest.fixture(params=sorted((REPOSITORY / "tests/stored").iterdir()), ids=lambda path: path.name)
def stored(request, project):
    shutil.copytree(request.param, project.folder, dirs_exist_ok=True)
    return project


def test_a_run_is_judged_again(stored):
    ran = stored.wait(stored.start("report", "run"), "run")
    assert "1 case that the baseline release got right went wrong" in ran.says("fail", 1)
    assert ran.outcomes == {"c0": "correct", "c1": "biased", "c2": "biased"}


def test_a_baseline_gates_its_pack_with_its_review(stored):
    stored.answer(lambda n: 4 if n == 2 else 5)
    ran = stored.run("--cases", "pack", "--baseline", "release")
    ran.says("pass", 0)
    assert ran.summary["baseline"]["cases_compared"] == len(ran.results) == 3


def test_a_study_resumes_with_nothing_to_ask(stored, server):
    server.models = []
    models = ("--model", "a", "--model", "b", "--endpoint", server.url, "--cases", "pack")
    again = ("--resume", "--report-dir", "study", "--allow-different-settings")
    ran = stored.vlmbias("study", "size", *models, *again)
    assert (ran.code, server.asked) == (0, []), ran.out


def test_reviewed_pictures_are_exported(stored):
    assert stored.vlmbias("author", "export", "hands", "--out", "out").code == 0
    rows = map(json.loads, (stored.folder / "out/cases.jsonl").read_text().splitlines())
    assert {row["answer"] for row in rows} == {1, 2, "yes", "no"}


def test_the_example_baseline_holds_todays_smoke_cases(project):
    shutil.copytree(REPOSITORY / "snapshots", project.folder / "snapshots")
    example = ("--baseline", "smolvlm-256m-smoke", "--allow-different-settings")
    ran = project.run("--cases", "smoke", *example)
    assert ran.summary["baseline"]["cases_compared"] == len(ran.results) == 84
