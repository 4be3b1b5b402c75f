"""Each provider's address, key and rules for settings. What it can't honour is refused."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from vlmbias.core.errors import UsageError
from vlmbias.core.setup import Settings
from vlmbias.models import anthropic_format, openai_format

Fields = dict[str, Any]
_THINKING_NAME = re.compile(r"(?<!non-)(?<!no-)(?<!no)(?:think|reason)|\bqvq\b|\br1\b", re.I)


def named_as_thinking(name: str) -> bool:
    return bool(_THINKING_NAME.search(name.rstrip("/").rpartition("/")[2]))


@dataclass(frozen=True)
class Provider:
    name: str
    url: str
    key_variable: str
    fields: Callable[[Settings], Fields]
    """A field whose value is None isn't sent."""
    thinks: Callable[[str], bool] = named_as_thinking
    """Whether a model of this name thinks unasked, or for another reason can't be greedy."""
    url_variable: str = ""
    needs_key: bool = True
    takes_seed: bool = True
    wire: ModuleType = openai_format


def thinking_switch(settings: Settings) -> dict[str, bool] | None:
    """Chat templates call it by either name."""
    if settings.thinking is None:
        return None
    return dict.fromkeys(("enable_thinking", "thinking"), settings.thinking == "on")


def _compatible(settings: Settings) -> Fields:
    return {
        "max_tokens": settings.max_tokens,
        "reasoning_effort": settings.reasoning_effort,
        "thinking_token_budget": settings.thinking_budget,
        "chat_template_kwargs": thinking_switch(settings),
    }


def _effort(settings: Settings) -> str | None:
    return settings.reasoning_effort or {"on": "medium", "off": "none"}.get(settings.thinking or "")


def _effort_only(limit: str) -> Callable[[Settings], Fields]:
    def fields(settings: Settings) -> Fields:
        if settings.thinking_budget:
            raise UsageError(f"{settings.backend} has no --thinking-budget: use --reasoning-effort")
        return {limit: settings.max_tokens, "reasoning_effort": _effort(settings)}

    return fields


def _effort_or_budget(settings: Settings) -> None:
    if settings.reasoning_effort and settings.thinking_budget:
        raise UsageError(
            f"{settings.backend} takes --reasoning-effort or --thinking-budget, not both"
        )


def _gemini(settings: Settings) -> Fields:
    _effort_or_budget(settings)
    if not settings.thinking_budget:
        return {"max_tokens": settings.max_tokens, "reasoning_effort": _effort(settings)}
    google = {"thinking_config": {"thinking_budget": settings.thinking_budget}}
    return {"max_tokens": settings.max_tokens, "extra_body": {"google": google}}


def _openrouter(settings: Settings) -> Fields:
    _effort_or_budget(settings)
    reasoning = {
        "enabled": settings.thinking and settings.thinking == "on",
        "effort": settings.reasoning_effort,
        "max_tokens": settings.thinking_budget,
    }
    asked = {name: value for name, value in reasoning.items() if value is not None}
    return {
        "max_tokens": settings.max_tokens,
        "reasoning": asked or None,
        # Otherwise it routes to hosts that drop what they don't support.
        "provider": {"require_parameters": True} if asked or settings.temperature else None,
    }


def _anthropic(settings: Settings) -> Fields:
    if settings.temperature is not None:
        raise UsageError("anthropic takes no --temperature")
    thinking: Fields | None = None
    if budget := settings.thinking_budget:
        if budget < 1024:
            raise UsageError("anthropic takes a --thinking-budget of 1024 or more")
        thinking = {"type": "enabled", "budget_tokens": budget}
    elif settings.thinking:
        thinking = {"type": "adaptive" if settings.thinking == "on" else "disabled"}
    effort = settings.reasoning_effort
    return {
        "max_tokens": settings.max_tokens,
        "thinking": thinking,
        "output_config": {"effort": effort} if effort else None,
    }


def _openai_reasons(name: str) -> bool:
    return bool(re.match(r"(?:ft:)?(?:o\d|gpt-(?:[5-9]|\d\d(?!-turbo)))", name))


def _gemini_thinks(name: str) -> bool:
    return not re.search(r"gemini-(?:1\.|2\.0)|gemma", name)


def _routed_thinks(name: str) -> bool:
    maker, _, model = name.partition("/")
    rule = {"openai": _openai_reasons, "google": _gemini_thinks}.get(maker, named_as_thinking)
    return rule(model)


ENDPOINT = Provider("endpoint", "", "VLMBIAS_API_KEY", _compatible, needs_key=False)
PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider(
            "openai",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
            _effort_only("max_completion_tokens"),
            _openai_reasons,
            "OPENAI_BASE_URL",
        ),
        Provider(
            "anthropic",
            "https://api.anthropic.com/v1",
            "ANTHROPIC_API_KEY",
            _anthropic,
            lambda _: True,
            "ANTHROPIC_BASE_URL",
            takes_seed=False,
            wire=anthropic_format,
        ),
        Provider(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "GEMINI_API_KEY",
            _gemini,
            _gemini_thinks,
            takes_seed=False,
        ),
        Provider(
            "openrouter",
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
            _openrouter,
            _routed_thinks,
        ),
        Provider(
            "ollama",
            "http://127.0.0.1:11434/v1",
            "OLLAMA_API_KEY",
            _effort_only("max_tokens"),
            url_variable="OLLAMA_HOST",
            needs_key=False,
        ),
    )
}
