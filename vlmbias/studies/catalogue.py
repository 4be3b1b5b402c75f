"""Every study: its arms, how their results are grouped, and what the paper found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vlmbias.core.case import Condition
from vlmbias.core.options import PromptName
from vlmbias.core.result import Result
from vlmbias.gate.sample import grouped
from vlmbias.report import paper
from vlmbias.run.heeded import reasoning_tokens

Groups = dict[str, list[Result]]
"""The first is what the others are compared with."""


@dataclass(frozen=True)
class Arm:
    """One run. Studies that have an arm in common ask it once."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    condition: Condition = "plain"
    unchanged: bool = False


@dataclass(frozen=True)
class View:
    title: str
    paper_found: str
    groups: Callable[[Groups], Groups] = lambda arms: arms
    paper_accuracy: Mapping[str, float] = field(default_factory=dict)
    compared: bool = True


@dataclass(frozen=True)
class Study:
    arms: Sequence[Sequence[Arm]]
    """Alternatives: the first of which the back end can take two arms, or all, is used."""
    views: Sequence[View]


PLAIN = Arm("plain")
_PROMPTS: tuple[PromptName, ...] = (
    *("debias", "double-check", "locate"),
    *("few-shot", "few-shot-verified", "few-shot-hint", "blind"),
)
_THINKING_BUDGETS = (1024, 4096, 12288)


def _asked(*prompts: PromptName) -> list[list[Arm]]:
    return [[PLAIN, *(Arm(prompt, {"prompt": prompt}) for prompt in prompts)]]


def _beside_plain(**gains: float) -> dict[str, float]:
    moved = {name.replace("_", "-"): paper.ACCURACY + gain for name, gain in gains.items()}
    return {PLAIN.name: paper.ACCURACY, **moved}


def _by_width(arms: Groups) -> Groups:
    widths = grouped(arms[PLAIN.name], lambda result: result.width if result.wording else 0)
    return {f"{width} px": widths[width] for width in sorted(widths) if width}


def _by_reasoning(arms: Groups) -> Groups:
    def band(result: Result) -> int:
        tokens = reasoning_tokens(result.tokens.reasoning, result.reasoning)
        tokens //= len(result.draws) if result.draws and result.tokens.reasoning else 1
        return max(64, 1 << (tokens - 1).bit_length()) if tokens else 0

    bands = grouped((result for results in arms.values() for result in results), band)
    return {f"up to {most:,} tokens" if most else "none": bands[most] for most in sorted(bands)}


def _thinking(name: str, **options: Any) -> Arm:
    # Every arm samples as the makers recommend, so that only the thinking differs.
    return Arm(f"thinking-{name}", {"temperature": "model", **options})


_NO_THINKING = _thinking("off", thinking="off")

STUDIES = {
    "originals": Study(
        [[Arm("unchanged", unchanged=True), PLAIN]],
        [
            View(
                "Unchanged pictures against changed ones",
                "100% on unchanged pictures, and 17.05% on changed ones",
                paper_accuracy={"unchanged": 1.0, **_beside_plain()},
            )
        ],
    ),
    "titles": Study(
        [[PLAIN, Arm("title", condition="title")]],
        [
            View(
                "The subject's name above the picture",
                "accuracy falls by 2 to 6 points",
                paper_accuracy=_beside_plain(),
            )
        ],
    ),
    "background": Study(
        [[PLAIN, Arm("no-background", condition="no-background")]],
        [
            View(
                "Only the counted elements",
                "accuracy rises by 21.09 points, and the bias rate falls by 40.58",
                paper_accuracy=_beside_plain(no_background=0.2109),
            )
        ],
    ),
    "resolution": Study([[PLAIN]], [View("The picture's width", "little effect", _by_width)]),
    "prompts": Study(
        _asked(*_PROMPTS),
        [
            View(
                "Ways of asking",
                "about 2 points from debias and double-check; little from locating or examples",
                paper_accuracy=_beside_plain(debias=0.02, double_check=0.02),
            )
        ],
    ),
    "tools": Study(
        _asked("tools"),
        [
            View(
                "Crop and zoom tools",
                "accuracy rises by 1.9 points, with tools used on 29.66% of questions",
                paper_accuracy=_beside_plain(tools=0.019),
            )
        ],
    ),
    "pointing": Study(
        _asked("point"),
        [
            View(
                "Counting by pointing",
                "models that point reach 36.02%, with a bias rate 2.1 times lower",
                paper_accuracy=_beside_plain() | {"point": 0.3602},
            )
        ],
    ),
    "thinking": Study(
        [
            [
                _NO_THINKING,
                *(_thinking(str(n), thinking="on", thinking_budget=n) for n in _THINKING_BUDGETS),
            ],
            [_NO_THINKING, *(_thinking(e, reasoning_effort=e) for e in ("low", "medium", "high"))],
            [_NO_THINKING, _thinking("on", thinking="on")],
        ],
        [
            View("Thinking budgets", "more thinking helps only up to a point"),
            View(
                "Reasoning tokens really used",
                "accuracy rises to about 40%, and then falls",
                _by_reasoning,
                compared=False,
            ),
        ],
    ),
}


def size_study(models: Sequence[str]) -> Study:
    """The first model's arm is the plain one, which other studies have too."""
    others = (Arm(f"model-{n}", {"model": model}) for n, model in enumerate(models[1:], 2))
    arms = [PLAIN, *others]
    names = {arm.name: model for arm, model in zip(arms, models, strict=True)}

    def by_model(results: Groups) -> Groups:
        return {names[arm]: results[arm] for arm in results}

    found = "larger models of one family have a bias rate about 1.26 times higher"
    return Study([arms], [View("Models, in the order given", found, by_model)])
