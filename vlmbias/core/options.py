"""Every option, once. Command lines, pyproject.toml and the help text all come from here."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import orjson
from pydantic import BeforeValidator, ConfigDict, Field

from vlmbias.core.base import Frozen
from vlmbias.core.case import Condition

PromptName = Literal[
    "neutral",
    "debias",
    "double-check",
    "locate",
    "few-shot",
    "few-shot-verified",
    "few-shot-hint",
    "tools",
    "point",
    "blind",
]
_KEY_FIELD = re.compile(
    r'"([\w-]{0,40}(?:api[_-]?key|authorization|secret\w*|password|(?:access|auth|hf)[_-]token))":"',
    re.IGNORECASE,
)


def option(default: Any, placeholder: str, about: str, **limits: Any) -> Any:
    return Field(default, title=placeholder, description=about, **limits)


def _share(value: Any) -> float:
    text = str(value).strip()
    share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 <= share <= 1:
        raise ValueError("give a fraction such as 0.05, or a percentage such as 5%")
    return share


def _shard(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    parts = re.fullmatch(r"(\d+)/(\d+)", value)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ValueError("write it as I/N, with I from 1 to N")
    return int(parts[1]), int(parts[2])


def _request_fields(value: Any) -> Any:
    fields = orjson.loads(value) if isinstance(value, str) else value
    if named := _KEY_FIELD.search(orjson.dumps(fields).decode()):
        raise ValueError(
            f"these are stored with the results, and {named[1]} looks like a key: put it in the "
            "provider's variable, or in VLMBIAS_API_KEY"
        )
    return fields


def one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Share = Annotated[float, BeforeValidator(_share)]
Texts = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]


class OptionGroup(Frozen):
    model_config = ConfigDict(allow_inf_nan=False)


class CaseOptions(OptionGroup):
    cases: Texts = option(
        ("builtin",),
        "SOURCE",
        "builtin (default), smoke, official[@v1][:SPLIT,...], or the path of a pack, a CSV or "
        "JSON Lines file or a copy of the official dataset. Repeatable",
        min_length=1,
    )
    seed: int = option(0, "N", "Draw other built-in pictures")
    condition: Annotated[tuple[Condition, ...], BeforeValidator(one_or_many)] = option(
        ("plain",), "NAME", "plain (default), title or no-background. Repeatable", min_length=1
    )


class ClientOptions(OptionGroup):
    model: str = option(
        "",
        "X",
        "A Hugging Face id or a checkpoint folder; with --endpoint, the name served there; or "
        "openai:, anthropic:, gemini:, openrouter: or ollama: and a name",
    )
    endpoint: str | None = option(
        None, "URL", "An OpenAI-compatible server. Its key is read from VLMBIAS_API_KEY"
    )
    concurrency: int | None = option(
        None, "N", "Most requests in flight, whatever -n is. Default: adapts", ge=1, le=4096
    )
    retries: int = option(6, "N", "Further tries of a failed request. Default: 6", ge=0, le=100)
    request_timeout: float = option(600, "S", "Seconds a request may take. Default: 600", gt=0)
    request_fields: Annotated[dict[str, Any], BeforeValidator(_request_fields)] = option(
        {}, "JSON", "Other fields for each request, such as '{\"top_p\": 0.9}'"
    )


class ImageModelOptions(ClientOptions):
    model: str = option("", "X", "openai: and a name; or, with --endpoint, the name served there")
    edit_model: str | None = option(None, "NAME", "The editor, at the same place. Default: --model")
    originals: int = option(1, "N", "Originals for each subject. Default: 1", ge=1, le=20)
    candidates: int = option(3, "N", "Edits of each original. Default: 3", ge=0, le=20)


class ModelOptions(ClientOptions):
    model_revision: str | None = option(
        None, "REV", "The Hub revision to load; for a remote model, your label for its weights"
    )
    backend: Literal["vllm", "transformers"] | None = option(
        None, "NAME", "vllm or transformers. Default: vLLM where it is installed"
    )
    vllm_command: str | None = option(None, "CMD", "The vllm command of another environment")
    vllm_args: Texts = option((), "ARGS", "More arguments for `vllm serve`, quoted. Repeatable")
    image_size: int | None = option(
        None, "PX", "The longest edge that a local model's image processor works at", ge=16
    )
    trust_remote_code: bool = option(False, "", "Let a checkpoint run its own code")
    max_tokens: int | None = option(None, "N", "Longest reply. Default: 16384", ge=1)
    temperature: Annotated[float, Field(ge=0, le=2)] | Literal["model"] | None = option(
        None, "T", "A number, or `model` for the model's own. Default: 0, unless it thinks"
    )
    thinking: Literal["on", "off"] | None = option(None, "on|off", "Default: the model's own")
    reasoning_effort: str | None = option(None, "LEVEL", "Such as low, medium or high")
    thinking_budget: int | None = option(None, "N", "Most tokens of reasoning", ge=1)
    system_prompt: str | None = option(None, "TEXT", "Sent before each question")
    prompt: PromptName = option(
        "neutral",
        "NAME",
        "The way of asking: neutral (default), debias, double-check, locate, few-shot, "
        "few-shot-verified, few-shot-hint, tools, point or blind",
    )
    repeat: int = option(1, "N", "Ask each case N times", ge=1, le=100)


class GateOptions(OptionGroup):
    gate: Literal["stats", "strict"] = option(
        "stats", "RULE", "stats (default): paired tests. strict: no correct case may be lost"
    )
    tolerance: Share = option(
        0.05, "SHARE", "The drop in accuracy that a pass must rule out. Default: 0.05", gt=0, lt=1
    )
    min_accuracy: Share | None = option(None, "SHARE", "Fail below this accuracy, such as 0.3")
    max_bias_rate: Share | None = option(None, "SHARE", "Fail above this bias rate")
    allow_different_settings: bool = option(
        False, "", "Accept a baseline taken with other settings, or another endpoint on --resume"
    )


class BaselineOptions(OptionGroup):
    baseline: str | None = option(
        None,
        "NAME",
        "The snapshot in snapshots/NAME. Default: the one named after the model, if there is one",
        min_length=1,
    )


class ReportOptions(OptionGroup):
    report_dir: Path | None = option(None, "DIR", "Default: a new folder under reports/")
    report_images: Literal["failed", "all", "none"] = option(
        "failed",
        "WHICH",
        "Full-size images to keep: failed (default; also changed cases, and twins), all, or "
        "none, which leaves out thumbnails too",
    )
    input_price: float | None = option(None, "P", "The price of a million input tokens", ge=0)
    output_price: float | None = option(None, "P", "The price of a million output tokens", ge=0)


class RunOptions(OptionGroup):
    resume: bool = option(False, "", "Ask only what an earlier run still lacks")
    no_reuse: bool = option(False, "", "Ask again what this local model has answered before")
    dry_run: bool = option(False, "", "Say how many requests would go out, and send none")


class SelectionOptions(OptionGroup):
    case_id: Texts = option((), "ID", "Only the case with exactly this id. Repeatable")
    shard: Annotated[tuple[int, int], BeforeValidator(_shard)] | None = option(
        None, "I/N", "One part of the cases. `vlmbias merge` joins the parts and judges"
    )


class SampleOptions(OptionGroup):
    sample: int | None = option(
        None, "N", "How many changed pictures to use. Default: all", ge=1, le=100_000
    )


class Options(
    SelectionOptions,
    RunOptions,
    ReportOptions,
    GateOptions,
    BaselineOptions,
    CaseOptions,
    ModelOptions,
):
    """All that a run can be told."""
