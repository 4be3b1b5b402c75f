"""The chat completions API: requests written, and replies read."""

from itertools import groupby
from typing import Any

import orjson
from pybase64 import b64encode

from vlmbias.core.errors import PassingError
from vlmbias.core.image import SentImage
from vlmbias.core.reply import Reply, Request, Tokens, ToolCall, Turn
from vlmbias.models.address import Address

PATH = "chat/completions"


def headers(address: Address) -> dict[str, str]:
    return address.authorization


def encoded(image: SentImage, prefix: str = "") -> orjson.Fragment:
    """Base64 needs no escaping, so it goes into the JSON without being scanned."""
    return orjson.Fragment(b'"%b%b"' % (prefix.encode(), b64encode(image.path.read_bytes())))


def write(request: Request, system_prompt: str | None) -> dict[str, Any]:
    messages: list[Any] = [{"role": "system", "content": system_prompt}] if system_prompt else []
    for _, turns in groupby(request.turns, type):
        parts: list[dict[str, Any]] = []
        for turn in turns:
            if isinstance(turn, Reply):
                messages.append(turn.verbatim or {"role": "assistant", "content": turn.text})
                continue
            if turn.call_id is not None:
                messages.append(
                    {"role": "tool", "tool_call_id": turn.call_id, "content": turn.text}
                )
            # A tool's message can't hold an image, so its crop follows in one from the user.
            parts += _parts(turn)
        if parts:
            messages.append({"role": "user", "content": parts})
    if not request.tools:
        return {"messages": messages}
    tools = [{"type": "function", "function": vars(tool)} for tool in request.tools]
    choice = "auto" if request.may_call else "none"
    return {"messages": messages, "tools": tools, "tool_choice": choice}


def _parts(turn: Turn) -> list[dict[str, Any]]:
    text = [{"type": "text", "text": turn.text}]
    if turn.image is None:
        return text if turn.call_id is None else []
    url = encoded(turn.image, f"data:{turn.image.media_type};base64,")
    return [{"type": "image_url", "image_url": {"url": url}}, *text]


def read(body: dict[str, Any]) -> Reply:
    choice = body["choices"][0]
    finish = choice.get("finish_reason")
    if choice.get("error") or finish in ("error", "abort"):
        raise PassingError(f"the model broke off: {choice.get('error') or finish}")
    message = choice["message"]
    text, thought = _content(message.get("content"))
    calls = tuple(
        ToolCall(id=call["id"], name=call["function"]["name"], arguments=_arguments(call))
        for call in message.get("tool_calls") or ()
    )
    if finish is None and not (text or calls or message.get("refusal")):
        raise PassingError("the reply has neither content nor a reason for ending")
    return Reply(
        text=message.get("refusal") or text,
        reasoning=message.get("reasoning") or message.get("reasoning_content") or thought,
        cut_off=finish in ("length", "model_length", "max_tokens", "repetition"),
        refused=bool(message.get("refusal")) or str(finish).startswith("content_filter"),
        tokens=_tokens(body.get("usage") or {}),
        tool_calls=calls,
        verbatim={k: v for k, v in message.items() if k in _ECHOED and v} if calls else None,
    )


# Gemini and OpenRouter want their signed reasoning back with the tool calls.
_ECHOED = ("role", "content", "tool_calls", "reasoning_details", "extra_content")


def _content(content: Any) -> tuple[Any, str]:
    if not isinstance(content, list):
        return "" if content is None else content, ""
    text = "".join(part["text"] for part in content if part["type"] == "text")
    return text, "".join(str(part.get("thinking", "")) for part in content)


def _arguments(call: dict[str, Any]) -> str:
    arguments = call["function"].get("arguments") or ""
    return arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode()


def _tokens(usage: dict[str, Any]) -> Tokens:
    given, written = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
    # Gemini counts thinking in the total alone.
    unlisted = max(0, (usage.get("total_tokens") or 0) - given - written) if written else 0
    reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return Tokens(input=given, output=written + unlisted, reasoning=reasoning or unlisted)
