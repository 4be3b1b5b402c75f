"""What a set of answers was taken with."""

from typing import Any, Literal

from vlmbias.core.base import Frozen

DEFAULT_MAX_TOKENS = 16384


class Settings(Frozen):
    """All that shapes replies, other than the model. Runs are comparable when these are equal."""

    backend: str
    prompt: str = "neutral"
    examples: str | None = None
    """A hash of the cases that a few-shot prompt takes its examples from."""
    system_prompt: str | None = None
    image_size: int | None = None
    max_tokens: int = DEFAULT_MAX_TOKENS
    temperature: float | None = 0.0
    """None: the sampling that the model's makers recommend."""
    thinking: Literal["on", "off"] | None = None
    reasoning_effort: str | None = None
    thinking_budget: int | None = None
    request_fields: dict[str, Any] = {}
    vllm_args: tuple[str, ...] = ()
    repeat: int = 1
    reader: int = 0

    @property
    def asks_to_think(self) -> bool:
        effort = self.reasoning_effort not in (None, "none")
        return self.thinking == "on" or effort or bool(self.thinking_budget)

    @property
    def thinking_is_set(self) -> bool:
        return self.thinking is not None or self.asks_to_think

    def differences(self, before: Settings) -> list[str]:
        return [
            f"{name.replace('_', ' ')}: {_shown(old)} before, {_shown(getattr(self, name))} now"
            for name, old in before
            if old != getattr(self, name)
        ]


class Setup(Frozen):
    model: str
    endpoint: str | None = None
    weights: str | None = None
    """The Hub commit, a hash of the folder, or what the server says. None: it wasn't reached."""
    settings: Settings
    refused: tuple[str, ...] = ()
    """Defaults of ours that the server turned down, such as greedy decoding."""
    cases: tuple[str, ...] = ()
    seed: int = 0
    versions: dict[str, str] = {}


def _shown(value: object) -> str:
    return "not set" if value in (None, (), {}) else repr(value)
