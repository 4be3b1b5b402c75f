"""`vlmbias study`, on scripted models whose behaviour is known."""

import json
import random
import signal
import sys

import pytest
from project import REPOSITORY, until
from scripted import completion, failure, tool_call

from vlmbias.core.result import Result
from vlmbias.gate.difference import difference
from vlmbias.gate.sample import correct

PICTURES = 12


@pytest.fixture
def study(project, server):
    """Even cases are changed pictures, and each odd one is the twin of the one before it."""
    project.cases(
        2 * PICTURES,
        answer=lambda n: 5 - n % 2,
        twin=lambda n: "" if n % 2 else f"images/{n + 1}.png",
        subject=lambda n: f"Animal {n // 2}",
    )
    project.answer(lambda n: 4)

    def arguments(name, *more):
        model = () if "--model" in more else ("--model", "m", "--endpoint", server.url)
        cases = () if "--cases" in more else ("--cases", "cases.csv")
        return "study", name, *model, *cases, *more

    def study(*given):
        server.asked.clear()
        return project.vlmbias(*arguments(*given))

    study.arguments = arguments
    return study


def groups(ran, name):
    return {group["name"]: group for group in ran.summary["findings"][name]["groups"]}


def test_originals_are_paired_with_their_changed_pictures(study, page):
    ran = study("originals")
    assert (ran.code, ran.summary["status"]) == (0, "complete"), ran.out
    unchanged, plain = groups(ran, "originals").values()
    assert (unchanged["accuracy"]["value"], plain["bias_rate"]["value"]) == (1, 1)
    assert plain["accuracy_change"]["value"] == pytest.approx(-1)
    assert plain["accuracy_change"]["paired"]
    assert "17.05%" in ran.out
    page.goto((ran.folder / "report.html").as_uri())
    assert page.locator("#originals img").evaluate("image => image.naturalWidth") > 500
    page.get_by_role("link", name="plain").click()
    page.locator(".card").first.wait_for()


def test_it_says_first_how_many_requests_and_asks_the_same_pictures(study, server):
    assert "8 arms, 45 requests" in study("prompts", "--sample", "5", "--dry-run").out
    assert server.asked == []
    server.script = lambda asked: "{5}" if "image alone" in asked.text else "{4}"
    ran = study("prompts", "--sample", "5")
    assert len(server.asked) == 45
    changes = {name: g["accuracy_change"] for name, g in groups(ran, "prompts").items()}
    assert [name for name, change in changes.items() if change and change["value"]] == ["debias"]
    asked = [
        (arm / "results.jsonl").read_text().splitlines() for arm in ran.folder.glob("[bdflp]*/")
    ]
    assert len({tuple(json.loads(line)["id"] for line in lines) for lines in asked}) == 1


def test_conditions_and_widths_on_the_builtin_cases(study, server):
    server.script = lambda asked: "{0}"
    ran = study("paper", "--cases", "builtin", "--sample", "2")
    assert list(groups(ran, "resolution")) == ["384 px", "768 px", "1152 px"]
    for name, arm in (("titles", "title"), ("background", "no-background")):
        found = groups(ran, name)[arm]
        assert (found["pictures"], found["accuracy_change"]["paired"]) == (2, True)


def test_paper_says_what_it_skipped(study, server):
    refusal = '"auto" tool choice requires --enable-auto-tool-choice'
    server.script = lambda asked: failure(400, refusal) if "tools" in asked.body else "{4}"
    ran = study("paper", "--sample", "3")
    assert ran.code == 0, ran.out
    assert list(ran.summary["findings"]) == ["originals", "titles", "prompts"]
    skipped = ran.summary["skipped"]
    assert set(skipped) == {"background", "resolution", "tools", "pointing", "thinking", "size"}
    assert "enable-auto-tool-choice" in skipped["tools"]
    assert "was ignored" in skipped["thinking"]
    assert study("tools").code == 3
    study("size").refused("--model twice")


def test_tools_and_pointing(study, server):
    def script(asked):
        if "point_2d" in asked.text:
            return json.dumps([{"point_2d": [100 * n, 500]} for n in range(5)])
        calls = "tools" in asked.body and asked.number < 6 and len(asked.body["messages"]) == 1
        return tool_call("zoom", '{"x": 9, "y": 9, "factor": 2}') if calls else "{4}"

    server.script = script
    assert groups(study("tools"), "tools")["tools"]["tool_use"] == 3 / PICTURES
    assert groups(study("pointing"), "pointing")["point"]["accuracy"]["value"] == 1


def test_thinking_is_shown_by_budget_and_by_tokens_used(study, server):
    def script(asked):
        used = asked.body.get("thinking_token_budget", 0) // 2
        usage = {"completion_tokens_details": {"reasoning_tokens": used}}
        return completion("{5}" if used == 2048 else "{4}", usage=usage, reasoning="so " * used)

    server.script = script
    ran = study("thinking")
    accuracy = {n: g["accuracy"]["value"] for n, g in groups(ran, "thinking-used").items()}
    assert accuracy == {
        "none": 0,
        "up to 512 tokens": 0,
        "up to 2,048 tokens": 1,
        "up to 8,192 tokens": 0,
    }
    assert groups(ran, "thinking")["thinking-4096"]["accuracy_change"]["low"] > 0
    assert not any("temperature" in asked.body for asked in server.asked)
    study("thinking", "--model", "openai:gpt-5", "--endpoint", server.url)
    efforts = {asked.body["reasoning_effort"] for asked in server.asked}
    assert efforts == {"none", "low", "medium", "high"}


def test_size_keeps_the_order_of_its_models(study, server):
    server.script = lambda asked: "{5}" if asked.body["model"] == "small" else "{4}"
    ran = study("size", "--model", "small", "--model", "large", "--endpoint", server.url)
    assert list(groups(ran, "size")) == ["small", "large"]
    assert groups(ran, "size")["large"]["bias_rate_change"]["value"] == pytest.approx(1)


def test_errors_leave_it_incomplete_and_resume_asks_only_those(study, server):
    server.script = lambda asked: failure(500) if asked.number == 2 else "{4}"
    ran = study("originals", "--retries", "0")
    assert (ran.code, groups(ran, "originals")["plain"]["cases"]) == (3, PICTURES - 1)
    server.script = lambda asked: "{4}"
    study("originals", "--resume", "--sample", "3").refused("has no study")
    study("originals", "--resume", "--max-tokens", "9").refused("max tokens")
    assert (study("originals", "--resume").code, server.numbers()) == (0, [2])


def test_one_server_serves_every_arm_and_ends_with_the_study(study, project, tmp_path):
    project.env["FAKE_LAUNCHES"] = str(launches := tmp_path / "launches")
    project.write("ckpt/config.json", f'"{tmp_path}"')
    command = f"{sys.executable} {REPOSITORY / 'tests/support/fake_vllm.py'}"
    local = ("prompts", "--model", "ckpt", "--vllm-command", command, "--no-reuse")
    assert study(*local).code == 0
    assert len(launches.read_text().splitlines()) == 1

    project.env["FAKE_BEHAVIOUR"] = "hang"
    process = project.start(*study.arguments(*local))
    until((tmp_path / "asked").exists)
    process.send_signal(signal.SIGTERM)
    ran = project.wait(process)
    assert (ran.code, ran.summary["status"]) == (2, "incomplete")


@pytest.mark.parametrize("paired", [True, False])
def test_intervals_cover_the_true_difference(paired):
    rng = random.Random(5)

    def arm(chance, prefix):
        facts = {"source": "s", "domain": "d", "width": 1, "prompt": "", "truth": 5}
        outcomes = ["correct" if rng.random() < chance else "wrong" for _ in range(40)]
        return [
            Result(id=f"{n}-{row}", picture=f"{prefix}{n}", outcome=outcome, **facts)
            for n, outcome in enumerate(outcomes)
            for row in range(3)
        ]

    found = [difference(arm(0.4, "a"), arm(0.25, "ba"[paired]), correct) for _ in range(600)]
    assert {each.paired for each in found} == {paired}
    assert sum(each.low <= 0.15 <= each.high for each in found) >= 0.93 * 600
    assert max(each.high - each.low for each in found) < 0.65


def test_points_that_were_cut_off_are_no_lack_of_ability(study, server):
    cut = completion('[{"point_2d": [10, 20]}, {"point_2d": [30,', "length")
    server.script = lambda asked: cut if "point_2d" in asked.text and asked.number else "{5}"
    ran = study("paper")
    assert (ran.code, "pointing" in ran.summary["skipped"]) == (3, False)
