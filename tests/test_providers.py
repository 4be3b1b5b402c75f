"""Each provider on loopback, held to its official SDK's types."""

import json
import ssl
import subprocess

import pytest
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from scripted import Server, completion, failure, tool_call
from sdk_types import conforms

KEYS = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
    "ollama": "OLLAMA_API_KEY",
}
# What these providers document beyond OpenAI's types, which they otherwise share.
EXTENSIONS = {"gemini": {"extra_body"}, "openrouter": {"reasoning", "provider"}}


def ask(project, model, *arguments, cases=1):
    project.cases(cases)
    project.env |= {variable: f"key-of-{name}" for name, variable in KEYS.items()}
    return project.run("--model", model, "--endpoint", project.server.url, *arguments)


def checked(body):
    ChatCompletion.model_validate(body, strict=True)
    return body


def message(*blocks, stop="end_turn"):
    usage = {
        "input_tokens": 90,
        "output_tokens": 30,
        "output_tokens_details": {"thinking_tokens": 25},
    }
    body = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    body |= {"content": list(blocks), "stop_reason": stop}
    Message.model_validate(body, strict=True)
    return body


def settings_sent(server):
    return {k: v for k, v in server.asked[0].body.items() if k not in ("model", "messages")}


def test_the_type_check_can_fail():
    body = {"model": "m", "messages": [{"role": "user", "content": "?"}]}
    assert conforms(body, CompletionCreateParamsNonStreaming)
    assert not conforms(body | {"top_k": 1}, CompletionCreateParamsNonStreaming)
    assert not conforms(body | {"messages": [{"role": "user"}]}, CompletionCreateParamsNonStreaming)


@pytest.mark.parametrize(
    ("model", "arguments", "sent"),
    [
        ("openai:gpt-4o", [], {"max_completion_tokens": 16384, "temperature": 0}),
        (
            "openai:gpt-5",
            ["--reasoning-effort", "high"],
            {"max_completion_tokens": 16384, "reasoning_effort": "high", "seed": 0},
        ),
        (
            "gemini:gemini-2.5-flash",
            ["--thinking-budget", "512"],
            {
                "max_tokens": 16384,
                "extra_body": {"google": {"thinking_config": {"thinking_budget": 512}}},
            },
        ),
        (
            "openrouter:qwen/qwen3-vl",
            ["--thinking", "on", "--request-fields", '{"provider": {"sort": "price"}}'],
            {
                "max_tokens": 16384,
                "seed": 0,
                "reasoning": {"enabled": True},
                "provider": {"require_parameters": True, "sort": "price"},
            },
        ),
        ("ollama:llava:7b", ["--max-tokens", "99"], {"max_tokens": 99, "temperature": 0}),
    ],
)
def test_openai_style_providers(project, server, model, arguments, sent):
    provider, _, name = model.partition(":")
    server.script = lambda asked: checked(completion("{5}", reasoning="Is it {4}?"))
    ran = ask(
        project,
        model,
        *arguments,
        "--system-prompt",
        "Look.",
        "--input-price",
        "2",
        "--output-price",
        "10",
    )
    ran.says("pass", 0)
    (asked,) = server.asked
    standard = {k: v for k, v in asked.body.items() if k not in EXTENSIONS.get(provider, ())}
    assert conforms(standard, CompletionCreateParamsNonStreaming)
    assert (asked.body["model"], settings_sent(server)) == (name, sent)
    assert asked.body["messages"][0] == {"role": "system", "content": "Look."}
    assert asked.http.headers["Authorization"] == f"Bearer key-of-{provider}"
    assert ran.summary["cost"] == pytest.approx((100 * 2 + 10 * 10) / 1e6)


def test_anthropic_thinks_through_the_messages_api(project, server):
    thinking = {"type": "thinking", "thinking": "Usually {4}.", "signature": "s"}
    text = {"type": "text", "text": "{5}"}
    stops = ["end_turn", "max_tokens", "refusal"]
    server.script = lambda asked: message(thinking, text, stop=stops[asked.number])
    arguments = ("--thinking", "on", "--reasoning-effort", "low", "--system-prompt", "Look.")
    ran = ask(project, "anthropic:claude-opus-5", *arguments, cases=3)
    assert list(ran.outcomes.values()) == ["correct", "truncated", "no_answer"]
    assert ran.results["c0"]["reasoning"] == "Usually {4}."
    assert ran.summary["tokens"] == {"input": 270, "output": 90, "reasoning": 75}
    asked = server.asked[0]
    assert (asked.http.path, asked.http.headers["x-api-key"]) == (
        "/v1/messages",
        "key-of-anthropic",
    )
    assert conforms(asked.body, MessageCreateParamsNonStreaming)
    assert settings_sent(server) == {
        "max_tokens": 16384,
        "system": "Look.",
        "thinking": {"type": "adaptive"},
        "output_config": {"effort": "low"},
    }


def test_tool_calls_conform_in_both_formats(project, server):
    box = {"left": 0, "top": 0, "right": 16, "bottom": 12}
    use = {"type": "tool_use", "id": "toolu_1", "name": "crop", "input": box}
    replies = {
        "anthropic:m": (message(use, stop="tool_use"), message({"type": "text", "text": "{5}"})),
        "openai:m": (checked(tool_call("crop", json.dumps(box))), completion("{5}")),
    }
    kinds = (MessageCreateParamsNonStreaming, CompletionCreateParamsNonStreaming)
    for (model, pair), kind in zip(replies.items(), kinds, strict=True):
        server.script = lambda asked, pair=pair: pair[len(asked.body["messages"]) > 1]
        ask(project, model, "--prompt", "tools").says("pass", 0)
        assert [conforms(asked.body, kind) for asked in server.asked] == [True, True]


@pytest.mark.parametrize(
    ("model", "arguments", "cause"),
    [
        ("anthropic:m", ["--temperature", "0"], "takes no --temperature"),
        ("openai:gpt-5", ["--thinking-budget", "100"], "has no --thinking-budget"),
        ("gemini:m", ["--thinking-budget", "100", "--reasoning-effort", "low"], "not both"),
        ("m", ["--thinking", "off", "--reasoning-effort", "low"], "contradicts"),
        ("m", ["--request-fields", '{"stream": true}'], "can't set 'stream'"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused(project, model, arguments, cause):
    ask(project, model, *arguments).refused(cause)


def test_a_provider_needs_its_key(project):
    project.cases(1)
    project.run("--model", "openai:gpt-5").refused("OPENAI_API_KEY")


@pytest.mark.parametrize(
    ("arguments", "reply"),
    [
        (["--thinking", "on"], "{5}"),
        (["--thinking", "off"], "<think>Let me see.</think>{5}"),
        (["--thinking-budget", "16"], f"<think>{'and so on ' * 100}</think>{{5}}"),
    ],
)
def test_a_setting_that_was_ignored_in_silence_gives_no_verdict(project, server, arguments, reply):
    server.script = lambda asked: reply
    assert "was ignored" in ask(project, "m", *arguments).says("incomplete", 3)
    assert "was ignored" in ask(project, "m", *arguments, "--resume").says("incomplete", 3)
    assert project.vlmbias("report", "reports/latest").code == 3


def test_a_thinking_model_keeps_its_own_sampling_with_a_seed(project, server):
    ask(project, "Qwen3-VL-8B-Thinking")
    assert settings_sent(server) == {"max_tokens": 16384, "seed": 0}


def test_only_our_own_defaults_give_way_to_a_server(project, server):
    def reasoning_model(asked):
        if "max_tokens" in asked.body:
            return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if "temperature" in asked.body:
            return failure(400, "Unsupported value: 'temperature' does not support 0.")
        return "{5}"

    ask(project, "m", "--snapshot-update", cases=5)
    server.script = reasoning_model
    ran = ask(project, "m", cases=5)
    assert "refused greedy decoding" in ran.says("inconclusive", 1)
    assert set(ran.outcomes.values()) == {"correct"}
    assert "won't take `temperature`" in ask(project, "m", "--temperature", "0").says(
        "incomplete", 3
    )


def test_the_default_token_limit_fits_a_small_context(project, server):
    server.models = [{"id": "m", "max_model_len": 2048}]
    ask(project, "m")
    assert "max_tokens" not in settings_sent(server)


def test_a_proxy_is_used(project, server):
    project.cases(1)
    project.env |= {"http_proxy": f"http://127.0.0.1:{server.port}", "no_proxy": ""}
    project.run("--model", "m", "--endpoint", "http://127.0.0.2:9/v1").says("pass", 0)
    assert server.asked[0].http.headers["Host"] == "127.0.0.2:9"


def test_a_custom_certificate_is_trusted_only_when_named(project, tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    project.server = Server(ssl_context=context)
    assert "SSL_CERT_FILE" in ask(project, "m").says("incomplete", 3)
    project.env["SSL_CERT_FILE"] = str(certificate)
    ask(project, "m").says("pass", 0)
    project.server.close()
