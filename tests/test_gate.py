"""Snapshots and verdicts, through the commands."""

import json

import pytest
from scripted import completion, failure

RELEASE = ("--baseline", "release")


@pytest.fixture
def recorded(project):
    """200 pictures in two domains. The release got the even ones right."""
    project.cases(200, domain=lambda n: "flags" if n < 40 else "animals")
    project.answer(lambda n: 4 if n % 2 else 5)
    assert (
        project.run(*RELEASE, "--snapshot-update", "-n", "2").says("pass", 0)
        == "Recorded 200 cases."
    )
    return project


def snapshot_files(project):
    return {p.name: p.read_text() for p in (project.folder / "snapshots/release").iterdir()}


def test_a_snapshot_reads_as_a_list_of_answers(recorded):
    files = snapshot_files(recorded)
    assert files["answers.ambr"].splitlines()[1:7] == [
        *("# name: c0", "  correct 5", "# ---"),
        *("# name: c1", "  BIASED 4", "# ---"),
    ]
    about = json.loads(files["baseline.json"])
    assert (about["format"], about["model"], about["settings"]["temperature"]) == (1, "m", 0)
    recorded.run(*RELEASE, "--snapshot-update")
    assert snapshot_files(recorded) == files


def test_known_failures_are_xfails_and_single_regressions_are_listed(recorded):
    changed = {0: 4, 1: 5, 3: 7}
    recorded.answer(lambda n: changed.get(n, 4 if n % 2 else 5))
    ran = recorded.run(*RELEASE, "--tolerance", "0.1", "-n", "2")
    assert "1 single case regressed" in ran.says("pass", 0)
    changes = ran.summary["baseline"]["changes"]
    assert (changes["regressed"], changes["fixed"], changes["changed"]) == (["c0"], ["c1"], ["c3"])
    assert "c0  REGRESSED (was correct 5), BIASED" in ran.out
    assert "100 xfailed" in ran.out

    again = recorded.run(*RELEASE, "--lf")
    assert "Only 1 of the baseline's 200 cases ran" in again.says("fail", 1)
    assert "strict gate" in recorded.run(*RELEASE, "--gate", "strict").says("fail", 1)


@pytest.mark.parametrize(
    "selection", [(), ("-m", "flags"), ("-x", "-n", "2"), ("--deselect", "gate"), ("-k", "counts")]
)
def test_no_selection_drops_the_gate(recorded, selection):
    recorded.answer(lambda n: 4 if n % 2 or n < 40 else 5)
    ran = recorded.run(*RELEASE, *selection, "--junitxml", "theirs.xml")
    assert "fell from 50.0% to 0.0%" in ran.says("fail", 1)
    failed = [case for case in ran.junit.iter("testcase") if case.find("failure") is not None]
    assert {case.get("classname") for case in failed} == {"gate"}
    assert 'classname="gate"' in (recorded.folder / "theirs.xml").read_text()


def test_too_few_pictures_are_inconclusive_unless_nothing_moved(recorded):
    few = ("-k", "c10")
    assert "Only 11 of the baseline's 200" in recorded.run(*RELEASE, *few).says("pass", 0)
    recorded.answer(lambda n: 4 if n % 2 or n == 100 else 5)
    assert "more would settle it" in recorded.run(*RELEASE, *few).says("inconclusive", 1)


def test_a_rise_in_bias_fails_at_the_same_accuracy(project):
    project.cases(40)
    project.answer(lambda n: 7)
    project.run("--snapshot-update")
    project.answer(lambda n: 4)
    ran = project.run()
    assert "Bias rate rose from 0.0% to 100.0% against the baseline m" in ran.says("fail", 1)
    assert len(ran.summary["baseline"]["changes"]["became biased"]) == 40


def test_rows_of_one_picture_count_as_one(project):
    project.cases(60, picture=lambda n: f"p{n // 20}")
    project.run("--snapshot-update")
    project.answer(lambda n: 4 if n < 20 else 5)
    project.run().says("inconclusive", 1)


def test_was_biased_selects_by_the_baseline(recorded):
    ran = recorded.run(*RELEASE, "-m", "was_biased")
    ran.says("pass", 0)
    assert recorded.server.numbers() == list(range(1, 200, 2))
    assert ran.summary["gate"]["gate"] == "strict"


@pytest.mark.parametrize("workers", ["0", "2"])
def test_stopping_at_the_first_failure_fails(project, workers):
    project.cases(300)
    project.answer(lambda n: 4)
    ran = project.run("-x", "-n", workers, "--concurrency", "1")
    ran.says("fail", 1)
    project.vlmbias("accept", ran.folder).refused("isn't a whole run")


def test_only_like_is_compared_with_like(recorded):
    recorded.run(*RELEASE, "--max-tokens", "99").refused("max tokens: 16384 before, 99 now")
    recorded.run(*RELEASE, "--max-tokens", "99", "--allow-different-settings").says("pass", 0)
    recorded.run(*RELEASE, "--model", "next", "--endpoint", recorded.server.url).says("pass", 0)

    recorded.cases(201)
    assert "lacks 1 of these cases" in recorded.run(*RELEASE).says("inconclusive", 1)
    recorded.cases(
        200,
        answer=lambda n: 6 if n == 7 else 5,
        question=lambda n: f"How many legs has #{n}{'?!'[n == 8]}",
    )
    recorded.image("images/9.png", 999)
    ran = recorded.run(*RELEASE, "--allow-different-settings")
    ran.refused("c7: its truth was 5 and is 6", "c8: its prompt", "c9: its pixels differ")
    assert recorded.server.asked == []


def test_an_update_keeps_the_rest_and_never_mixes_or_records_errors(recorded):
    update = (*RELEASE, "--snapshot-update")
    recorded.write("snapshots/release/NOTES", "ours")
    before = snapshot_files(recorded)
    recorded.run(
        *update, "-m", "flags", "--model", "other", "--endpoint", recorded.server.url
    ).refused("would keep 160 answers")
    recorded.run(*update, "--shard", "1/2").refused("can't record a shard")
    recorded.server.script = lambda asked: failure(400) if asked.number == 5 else "{7}"
    assert "Nothing was recorded" in recorded.run(*update).says("incomplete", 3)
    assert snapshot_files(recorded) == before

    recorded.run(*update, "--case-id", "c0").says("pass", 0)
    expected = before["answers.ambr"].replace("c0\n  correct 5", "c0\n  wrong 7")
    assert snapshot_files(recorded) == before | {"answers.ambr": expected}


def test_an_update_that_was_killed_halfway_is_finished_by_the_next_reader(recorded):
    folder = recorded.folder / "snapshots/release"
    (folder / ".ready").mkdir()
    (folder / "answers.ambr").rename(folder / ".ready/answers.ambr")
    (folder / "answers.ambr").write_text("the answers before the update")
    recorded.run(*RELEASE, "--gate", "strict").says("pass", 0)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("baseline.json", '"format": 1', '"format": 2', "upgrade vlmbias"),
        ("answers.ambr", "# name: c1\n", "<<<<<<< HEAD\n", "merge conflict"),
        ("answers.ambr", "# name: c1\n", "# name: other\n", "c1 isn't in both"),
        ("answers.ambr", "BIASED", "perhaps", "damaged"),
    ],
)
def test_a_damaged_baseline_gives_no_verdict(project, file, old, new, cause):
    project.cases(2)
    project.answer(lambda n: 5 - n)
    project.run(*RELEASE, "--snapshot-update")
    project.write(f"snapshots/release/{file}", snapshot_files(project)[file].replace(old, new))
    project.run(*RELEASE).refused(cause)


def test_thresholds_decide_alone_or_beside_a_baseline(recorded):
    recorded.run("--min-accuracy", "0.5", "--max-bias-rate", "0.5").says("pass", 0)
    assert "above the maximum" in recorded.run(*RELEASE, "--max-bias-rate", "0.49").says("fail", 1)


def test_truncation_is_named_when_it_decides(recorded):
    def cut(*numbers):
        answer = lambda n: completion("Hmm", "length") if n in numbers else f"{{{5 - n % 2}}}"  # noqa: E731
        recorded.server.script = lambda asked: answer(asked.number)

    cut(0)
    assert "1 truncated reply decided this" in recorded.run(*RELEASE, "--gate", "strict").says(
        "fail", 1
    )
    cut(*range(11))
    advice = "--max-tokens, with --resume and --allow-different-settings"
    assert advice in recorded.run(*RELEASE).says("incomplete", 3)
    cut()
    more_room = ("--max-tokens", "20000", "--resume", "--allow-different-settings")
    recorded.run(*RELEASE, *more_room).says("pass", 0)
    assert recorded.server.numbers() == list(range(11))


def test_silence_does_not_meet_a_maximum_bias_rate(project, server):
    project.cases(20)
    server.script = lambda asked: "I can't tell." if asked.number < 6 else "{5}"
    ran = project.run("--max-bias-rate", "0.2")
    assert "30.0% of replies hold no answer" in ran.says("inconclusive", 1)
    project.run("--max-bias-rate", "0.3").says("pass", 0)


def test_a_few_controls_that_all_break_do_not_pass(project):
    project.cases(103, answer=lambda n: 4 if n < 3 else 5)
    project.answer(lambda n: 4 if n < 3 else 5)
    project.run("--snapshot-update")
    project.answer(lambda n: 5)
    assert "controls fell from 100.0% to 0.0%" in project.run().says("inconclusive", 1)


def test_a_baseline_that_would_judge_nothing_is_refused(recorded):
    recorded.write("test_own.py", "import pytest\n@pytest.mark.cases\ndef test_it(result): ...")
    recorded.run(*RELEASE, "test_own.py").refused("would judge nothing")


def test_repeats_are_seeded_apart_and_show_self_disagreement(project, server):
    project.cases(2)
    server.script = lambda asked: "{4}" if asked.number == 0 and asked.body["seed"] == 2 else "{5}"
    ran = project.run("--repeat", "3", "--temperature", "0.7", "--snapshot-update")
    assert sorted(asked.body["seed"] for asked in server.asked) == [0, 0, 1, 1, 2, 2]
    assert ran.summary["accuracy"] == pytest.approx(5 / 6)
    assert ran.summary["self_disagreement"] == pytest.approx(1 / 3)
    assert (
        "correct 5, correct 5, BIASED 4"
        in (project.folder / "snapshots/m/answers.ambr").read_text()
    )


def test_diff_accept_report_and_history_need_no_model(recorded):
    recorded.answer(lambda n: 4 if n % 2 or n == 100 else 5)
    recorded.run("--report-dir", "v2")
    recorded.answer(lambda n: 4 if n % 2 or n < 40 or n == 100 else 5)
    third = recorded.run("--report-dir", "v3", *RELEASE)
    recorded.server.close()

    assert (
        recorded.vlmbias("diff", "release", "v3", "--report-dir", "d").says("fail", 1)
        == third.summary["reason"]
    )
    assert (
        json.loads(recorded.vlmbias("diff", "v2", "v2", "--format", "json").out)["verdict"]
        == "pass"
    )
    assert recorded.vlmbias("diff", "v2", "v3", "--format", "markdown").out.startswith(
        "## vlmbias: fail"
    )
    recorded.vlmbias("diff", "v2", "v3", "--report-dir", "v3").refused("holds a run")

    assert recorded.vlmbias("accept", "v2", "--baseline", "second").code == 0
    history = recorded.vlmbias("history", "release", "second", "v3", "--report-dir", "h").summary[
        "history"
    ]
    assert (history["first_broken"]["c100"], history["first_broken"]["c0"]) == ("second", "v3")
    assert [version["accuracy"] for version in history["domains"]["flags"]] == [0.5, 0.5, 0]

    # The run keeps its own copy of the baseline, so its verdict outlives the next release.
    assert recorded.vlmbias("accept", "v3", *RELEASE).code == 0
    before = third.summary, third.results
    (third.folder / "summary.json").unlink()
    assert recorded.vlmbias("report", "v3").code == 1
    assert (third.summary, third.results) == before


def test_shards_are_merged_into_one_verdict(recorded):
    recorded.answer(lambda n: 4 if n % 2 or n < 40 else 5)
    whole, asked = recorded.run(*RELEASE), []
    for index in "123":
        recorded.run(*RELEASE, "--shard", f"{index}/3", "--report-dir", index).says("shard", 0)
        asked += recorded.server.numbers()
    assert sorted(asked) == list(range(200))
    merged = recorded.vlmbias("merge", "3", "1", "2", "--report-dir", "all")
    merged.says("fail", 1)
    assert merged.outcomes == whole.outcomes
    assert merged.summary["baseline"]["p_values"] == pytest.approx(
        whole.summary["baseline"]["p_values"]
    )

    recorded.vlmbias("merge", "1", "2").refused("3/3 is missing")
    recorded.vlmbias("merge", "1", "2", "3", "3").refused("3/3 is there 2 times")
    recorded.vlmbias("accept", "1").refused("is a shard")
    recorded.run(*RELEASE, "--shard", "3/3", "--report-dir", "3", "-m", "flags")
    recorded.vlmbias("merge", "1", "2", "3").refused("unlike")


def test_rows_without_a_familiar_answer_do_not_thin_the_bias_rate(project):
    project.cases(6, bias=lambda n: 4 if n < 3 else "")
    project.answer(lambda n: 4)
    assert "100.0% is above" in project.run("--max-bias-rate", "0.6").says("fail", 1)
    project.cases(6, bias="")
    project.run("--max-bias-rate", "0.6").refused("needs the familiar answers")
    project.run("--snapshot-update")
    ran = project.run()
    ran.says("pass", 0)
    assert ran.summary["bias_rate"] is None
