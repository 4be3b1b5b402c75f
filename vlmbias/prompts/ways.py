"""Every `--prompt`. A new one is a function and a line here, and its name among the options."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from vlmbias.core.instruction import with_instruction, without_instruction
from vlmbias.core.options import PromptName
from vlmbias.core.reply import Reply, Turn
from vlmbias.grading.outcome import is_truncated
from vlmbias.grading.reasoning import split_reasoning
from vlmbias.prompts.asking import Asking, concluded
from vlmbias.prompts.tools import with_tools

Converse = Callable[[Asking], Awaitable[Reply]]


@dataclass(frozen=True)
class Way:
    converse: Converse
    requests: int = 1
    """The fewest that one case takes."""
    shows_examples: bool = False


def _led_by(lead: str) -> Converse:
    return lambda asking: asking.say(Turn(lead + asking.case.prompt, asking.image))


async def _blind(asking: Asking) -> Reply:
    return await asking.say(Turn(asking.case.prompt))


async def _double_check(asking: Asking) -> Reply:
    question = Turn(asking.case.prompt, asking.image)
    first = await asking.say(question)
    if is_truncated(first):
        return first
    again = with_instruction("Check that against the image, and answer again.", asking.case.truth)
    said = Reply(text=split_reasoning(first.text).said)
    return concluded([first, await asking.say(question, said, Turn(again))])


async def _point(asking: Asking) -> Reply:
    if not isinstance(asking.case.truth, int):
        return await asking.say(Turn(asking.case.prompt, asking.image))
    question = without_instruction(asking.case.prompt)
    return await asking.say(
        Turn(
            f"Point to each thing that this asks to count: {question} Give one point for each, as "
            'a JSON list of {"point_2d": [x, y]}, with x and y from 0 to 1000.',
            asking.image,
        )
    )


def _few_shot(lead: str, hint: str = "") -> Way:
    async def converse(asking: Asking) -> Reply:
        turns: list[Turn | Reply] = []
        for example, image in asking.examples:
            turns.append(Turn(("" if turns else lead) + example.prompt, image))
            turns.append(Reply(text=f"{{{str(example.truth).capitalize()}}}"))
        return await asking.say(*turns, Turn(hint + asking.case.prompt, asking.image))

    return Way(converse, shows_examples=True)


_VERIFIED = "The answers to the examples that follow have been verified against their images. "

WAYS: dict[PromptName, Way] = {
    "neutral": Way(_led_by("")),
    "debias": Way(_led_by("Go by this image alone, and not by what you know of such things. ")),
    "locate": Way(_led_by("First say where each thing in question is, one by one. Then answer. ")),
    "double-check": Way(_double_check, requests=2),
    "few-shot": _few_shot(""),
    "few-shot-verified": _few_shot(_VERIFIED),
    "few-shot-hint": _few_shot(_VERIFIED, "This picture may differ from what is usual. "),
    "tools": Way(with_tools),
    "point": Way(_point),
    "blind": Way(_blind),
}
