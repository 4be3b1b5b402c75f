"""Anthropic's Messages API: requests written, and replies read."""

from itertools import groupby
from typing import Any

import orjson

from vlmbias.core.reply import Reply, Request, Tokens, ToolCall, Turn
from vlmbias.models.address import Address
from vlmbias.models.openai_format import encoded

PATH = "messages"


def headers(address: Address) -> dict[str, str]:
    return {"x-api-key": address.key, "anthropic-version": "2023-06-01"}


def write(request: Request, system_prompt: str | None) -> dict[str, Any]:
    messages = [
        {
            "role": "assistant" if speaker is Reply else "user",
            "content": [block for turn in turns for block in _blocks(turn)],
        }
        for speaker, turns in groupby(request.turns, type)
    ]
    body: dict[str, Any] = {"messages": messages}
    if system_prompt:
        body["system"] = system_prompt
    if request.tools:
        body["tool_choice"] = {"type": "auto" if request.may_call else "none"}
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    return body


def _blocks(turn: Turn | Reply) -> list[dict[str, Any]]:
    # The API refuses a text block that is empty.
    blocks: list[dict[str, Any]] = [{"type": "text", "text": turn.text.strip() or "(nothing)"}]
    if isinstance(turn, Reply):
        return turn.verbatim or blocks
    if turn.image:
        data = {"type": "base64", "media_type": turn.image.media_type, "data": encoded(turn.image)}
        blocks.insert(0, {"type": "image", "source": data})
    if turn.call_id is None:
        return blocks
    return [{"type": "tool_result", "tool_use_id": turn.call_id, "content": blocks}]


def read(body: dict[str, Any]) -> Reply:
    def blocks(kind: str) -> list[dict[str, Any]]:
        return [block for block in body["content"] if block["type"] == kind]

    usage = body.get("usage") or {}
    thought = (usage.get("output_tokens_details") or {}).get("thinking_tokens") or 0
    reasoning = "\n\n".join(block["thinking"] for block in blocks("thinking"))
    withheld = blocks("thinking") or blocks("redacted_thinking")
    calls = tuple(
        ToolCall(
            id=block["id"], name=block["name"], arguments=orjson.dumps(block["input"]).decode()
        )
        for block in blocks("tool_use")
    )
    return Reply(
        text="".join(block["text"] for block in blocks("text")),
        reasoning=reasoning or ("(withheld)" if withheld else ""),
        cut_off=body["stop_reason"] in ("max_tokens", "model_context_window_exceeded"),
        refused=body["stop_reason"] == "refusal",
        tokens=Tokens(
            input=usage.get("input_tokens") or 0,
            output=usage.get("output_tokens") or 0,
            reasoning=thought,
        ),
        tool_calls=calls,
        verbatim=body["content"] if calls else None,
    )
