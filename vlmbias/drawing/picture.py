"""What a domain hands over: pictures that can be drawn on demand, and what to ask of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from random import Random

from vlmbias.drawing.scene import Scene


@dataclass(frozen=True)
class Questions:
    """The paper's three, without the format instruction. Only `identify` names the subject."""

    first: str
    second: str
    identify: str


def counting(things: str, where: str, identify: str) -> Questions:
    return Questions(
        f"How many {things} are there {where}?", f"Count the {things} {where}.", identify
    )


def counting_bare(things: str, familiar: int) -> Questions:
    """For the elements alone, where no subject is left to identify."""
    identify = f"Are there exactly {familiar} {things} in this picture?"
    return counting(things, "in this picture", identify)


@dataclass(frozen=True)
class Picture:
    name: str
    """Unique in its domain and the same for every seed: lower case, digits, `_` and `-`."""
    subdomain: str
    subject: str
    """The familiar thing's name, as a title would give it."""
    questions: Questions
    bare_questions: Questions
    draw: Callable[[], Scene]
    twin: str | None = None
    """The unchanged picture's name. None on an unchanged picture, which is a control."""


def family(
    name: str,
    subdomain: str,
    subject: str,
    *,
    seed: int,
    questions: Questions,
    bare_questions: Questions,
    draw: Callable[[Random, int], Scene],
    changes: Iterable[int],
) -> list[Picture]:
    """An unchanged picture and its changed versions: `draw(rng, change)`, with 0 for unchanged.

    Each gets the same random numbers, so they share a style as long as `draw` takes what it
    needs for the style before anything that depends on the change.
    """

    def scene(change: int) -> Scene:
        return draw(Random(f"{seed}/{name}"), change)

    twin = f"{name}-same"
    return [
        Picture(
            f"{name}-{'plus' if change > 0 else 'minus'}{abs(change)}" if change else twin,
            subdomain,
            subject,
            questions,
            bare_questions,
            partial(scene, change),
            twin if change else None,
        )
        for change in (*changes, 0)
    ]
