"""Reasoning that a model wrote into its reply. No answer is ever read from it."""

import re
from typing import NamedTuple

_MARKER = re.compile(
    r"(?P<opens><(?:think|thinking|reasoning|seed:think)>|◁think▷|\[THINK\]"
    r"|<\|channel\|>\s?(?:analysis|commentary)|<\|channel>thought|<\|begin_of_thought\|>)"
    r"|</(?:think|thinking|reasoning|seed:think)>|◁/think▷|\[/THINK\]"
    r"|<\|channel\|>\s?final<\|message\|>|<channel\|>|<\|end_of_thought\|>",
    re.IGNORECASE,
)


class Split(NamedTuple):
    said: str
    reasoning: str
    finished: bool


def split_reasoning(reply: str) -> Split:
    said: list[str] = []
    thought: list[str] = []
    position, thinking = 0, False
    for marker in _MARKER.finditer(reply):
        (thought if thinking else said).append(reply[position : marker.start()])
        if not thinking and not marker["opens"]:
            # The chat template wrote the opening tag, so all of it until here was reasoning.
            thought += said
            said = []
        position, thinking = marker.end(), bool(marker["opens"])
    (thought if thinking else said).append(reply[position:])
    return Split("".join(said), "".join(thought).strip(), not thinking)
