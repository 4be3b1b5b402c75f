"""What is said to a model, and what comes back."""

from dataclasses import dataclass
from typing import Any

from vlmbias.core.base import Frozen
from vlmbias.core.image import SentImage


class ToolCall(Frozen):
    id: str
    name: str
    arguments: str


class Crop(Frozen):
    """A part of the image that the model asked to see: left, top, right, bottom in pixels."""

    box: tuple[int, int, int, int]
    image: SentImage


class Tokens(Frozen):
    input: int = 0
    output: int = 0
    """Reasoning included."""
    reasoning: int = 0

    def __add__(self, other: Tokens) -> Tokens:
        return Tokens(
            input=self.input + other.input,
            output=self.output + other.output,
            reasoning=self.reasoning + other.reasoning,
        )


class Reply(Frozen):
    text: str = ""
    reasoning: str = ""
    cut_off: bool = False
    refused: bool = False
    """The provider says so itself, and the text isn't read for an answer."""
    tokens: Tokens = Tokens()
    seconds: float = 0.0
    reused: bool = False
    tool_calls: tuple[ToolCall, ...] = ()
    verbatim: Any = None
    """The provider's own form of a turn with tool calls, which it wants back unchanged."""
    earlier: tuple[str, ...] = ()
    """What the model said in the turns before this one."""
    crops: tuple[Crop, ...] = ()
    calls_made: int = 0


@dataclass(frozen=True)
class Turn:
    """The user speaks, or answers the tool call `call_id`. The image goes before the text."""

    text: str
    image: SentImage | None = None
    call_id: str | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Request:
    turns: tuple[Turn | Reply, ...]
    tools: tuple[Tool, ...] = ()
    may_call: bool = True
    seed: int = 0
