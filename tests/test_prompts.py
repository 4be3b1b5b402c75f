"""The ways of asking, over HTTP and in the real formats."""

import json

import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from scripted import completion, tool_call
from sdk_types import conforms

POINTS = "[[4, 12], [10, 12], [16, 12], [22, 12], [28, 12]]"


def roles(asked):
    return [message["role"] for message in asked.body["messages"]]


def test_a_prompt_is_part_of_a_baselines_identity(project, server):
    project.cases()
    project.run("--prompt", "debias", "--snapshot-update").says("pass", 0)
    assert all(asked.text.startswith("Go by this image alone") for asked in server.asked)
    project.run("--prompt", "locate").refused("prompt: 'debias' before, 'locate' now")


def test_blind_sends_no_image(project, server):
    project.cases()
    project.run("--prompt", "blind").says("pass", 0)
    assert [asked.image_files for asked in server.asked] == [[]] * 4


def test_double_check_is_graded_on_its_second_reply(project, server):
    project.cases(1)
    server.script = lambda asked: "{5}" if "assistant" in roles(asked) else "<think>hm</think>{4}"
    ran = project.run("--prompt", "double-check")
    assert (ran.outcomes, ran.results["c0"]["tokens"]["input"]) == ({"c0": "correct"}, 200)
    assert roles(server.asked[1]) == ["user", "assistant", "user"]
    assert server.asked[1].body["messages"][1]["content"] == "{4}"


@pytest.mark.parametrize("prompt", ["few-shot", "few-shot-verified", "few-shot-hint"])
def test_examples_are_never_the_picture_or_its_twin(project, server, prompt):
    project.cases(
        6,
        answer=lambda n: 4 + n % 2,
        twin=lambda n: f"images/{n - 1}.png" if n % 2 else "",
    )
    project.run("--prompt", prompt)
    assert len(server.asked) == 6
    for asked in server.asked:
        *examples, own = (image.getpixel((0, 0))[0] for image in asked.images)
        labels = [m["content"] for m in asked.body["messages"] if m["role"] == "assistant"]
        assert labels == [f"{{{4 + number % 2}}}" for number in examples]
        assert sorted(labels) == ["{4}", "{5}"]
        assert own // 2 not in [number // 2 for number in examples]
        assert ("verified" in str(asked.body)) == (prompt != "few-shot")


def test_tools_are_run_and_a_bad_call_is_answered(project, server):
    calls = [
        ("crop", "{not json"),
        ("rotate", "{}"),
        ("crop", '{"left": 0, "top": 0, "right": 16, "bottom": 24}'),
    ]

    def script(asked):
        turn = roles(asked).count("assistant")
        uses_tools = asked.number == 0 and turn < len(calls)
        return tool_call(*calls[turn], f"call-{turn}") if uses_tools else "{5}"

    project.cases(2, points=POINTS)
    server.script = script
    ran = project.run("--prompt", "tools")
    ran.says("pass", 0)
    assert "Tools were used on 50.0% of cases" in ran.out
    assert [crop["box"] for crop in ran.results["c0"]["crops"]] == [[0, 0, 16, 24]]
    last = max(server.asked, key=lambda asked: len(roles(asked)))
    answers = [m["content"] for m in last.body["messages"] if m["role"] == "tool"]
    assert [answer.startswith("Error") for answer in answers] == [True, True, False]
    assert last.image.size == (16, 24)
    assert conforms(last.body, CompletionCreateParamsNonStreaming)


def test_a_model_that_only_calls_tools_is_stopped_and_has_no_answer(project, server):
    def script(asked):
        calling = tool_call("zoom", '{"x": 9, "y": 9, "factor": 2}')["choices"][0]["message"]
        return completion("Perhaps {5}", "tool_calls", tool_calls=calling["tool_calls"])

    project.cases(1)
    server.script = script
    assert project.run("--prompt", "tools").outcomes == {"c0": "no_answer"}
    assert [asked.body["tool_choice"] for asked in server.asked] == ["auto"] * 4 + ["none"]


def test_points_are_counted_in_each_models_format(project, server):
    across = [12.5, 31.25, 50, 68.75, 87.5]
    molmo = " ".join(f'x{n}="{x}" y{n}="50.0"' for n, x in enumerate(across, 1))
    replies = [
        f'<points {molmo} alt="legs">legs</points>',
        "```json\n" + json.dumps([{"point_2d": [x * 10, 500]} for x in across]) + "\n```",
        json.dumps({"points": [{"x": x / 100, "y": 0.5} for x in across[:4]]}),
        "There are 5 legs.",
    ]
    project.cases(4, points=POINTS)
    server.script = lambda asked: replies[asked.number]
    ran = project.run("--prompt", "point")
    assert list(ran.outcomes.values()) == ["correct", "correct", "biased", "no_answer"]
    for name in ("c0", "c1"):
        assert ran.results[name]["pointed"] == json.loads(POINTS)
