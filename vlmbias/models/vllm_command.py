"""The `vllm serve` command line, and what a user's own arguments mean for a run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import orjson

from vlmbias.core.errors import UsageError
from vlmbias.core.options import ModelOptions
from vlmbias.models.checkpoint import ADAPTER_CONFIG, Checkpoint, fingerprint

SERVED_NAME = "under-test"
_SET_BY_US = {
    "--host": "the server listens on loopback",
    "--port": "a free port is chosen",
    "--api-key": "a key is made for each run",
    "--served-model-name": "the name is chosen by the run",
    "--hf-token": "set HF_TOKEN, which stays out of the process list",
    "--revision": "use --model-revision",
    "--trust-remote-code": "pass it to vlmbias itself",
}
# These say where and how fast a model runs, so a baseline holds across them.
_PLACEMENT = re.compile(
    r"-tp|-dp|-pp|--(?:tensor|data|pipeline)-parallel-.*|--distributed-executor-backend"
    r"|--gpu-memory-utilization|--max-num-(?:seqs|batched-tokens)|--enforce-eager|--download-dir"
    r"|--(?:enable|disable)-log-.*|--uvicorn-log-level|--enable-prompt-tokens-details"
)
_PARALLEL = re.compile(r"-tp|-dp|-pp|--(?:tensor|data|pipeline)-parallel-size")
_UNPINNED = ("--tokenizer", "--hf-config-path", "--config", "--lora-modules")
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
_OUTSIDE_THE_LANGUAGE_MODEL = re.compile(rb"vision|visual|connector|projector")


def is_installed() -> bool:
    return find_spec("vllm") is not None or shutil.which("vllm") is not None


def program(options: ModelOptions) -> list[str]:
    if options.vllm_command:
        words = _split(options.vllm_command, "--vllm-command")
        if not words or not shutil.which(os.path.expanduser(words[0])):  # noqa: PTH111
            raise UsageError(f"--vllm-command {options.vllm_command}: there is no such program")
        return [os.path.expanduser(words[0]), *words[1:]]  # noqa: PTH111
    if find_spec("vllm"):
        return [sys.executable, "-m", "vllm.entrypoints.cli.main"]
    if shutil.which("vllm"):
        return ["vllm"]
    raise UsageError("vLLM isn't installed: install the `vllm` extra, or pass --vllm-command")


def users_flags(options: ModelOptions) -> dict[str, list[str]]:
    """Each flag with its values."""
    flags: dict[str, list[str]] = {}
    values: list[str] | None = None
    for word in (word for text in options.vllm_args for word in _split(text, "--vllm-args")):
        if re.match(r"--?[A-Za-z]", word):
            name, equals, value = word.partition("=")
            head, dot, field = name.partition(".")
            values = flags[head.replace("_", "-") + dot + field] = [value] if equals else []
        elif values is None:
            raise UsageError(f"--vllm-args must begin with an option, and {word!r} is none")
        else:
            values.append(word)
    for flag in flags.keys() & _SET_BY_US.keys():
        raise UsageError(f"--vllm-args can't set {flag}: {_SET_BY_US[flag]}")
    return flags


def shaping(flags: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(" ".join([f, *flags[f]]) for f in sorted(flags) if not _PLACEMENT.fullmatch(f))


def what_flags_load(flags: dict[str, list[str]]) -> str | None:
    """A hash of the files that they name, such as a chat template. None if that can't be known."""
    if flags.keys() & {*_UNPINNED}:
        return None
    named = (value for flag in flags if not _PLACEMENT.fullmatch(flag) for value in flags[flag])
    return " ".join(fingerprint(Path(value)) for value in named if os.path.exists(value))  # noqa: PTH110


def serve_arguments(checkpoint: Checkpoint, options: ModelOptions, *, greedy: bool) -> list[str]:
    flags = users_flags(options)
    ours: dict[str, list[str]] = {"--served-model-name": [SERVED_NAME]}
    if checkpoint.commit:
        ours["--revision"] = ours["--tokenizer-revision"] = [checkpoint.commit]
    if options.trust_remote_code:
        ours["--trust-remote-code"] = []
    if greedy:
        # Otherwise the checkpoint's own repetition penalty would still apply.
        ours["--generation-config"] = ["vllm"]
    if processor := checkpoint.processor_settings(options.image_size):
        if any(flag.startswith("--mm-processor-kwargs") for flag in flags):
            raise UsageError("--image-size and --mm-processor-kwargs set the same thing: pass one")
        ours["--mm-processor-kwargs"] = [orjson.dumps(processor).decode()]
    if checkpoint.adapter:
        ours |= _lora_flags(checkpoint.adapter, flags)
    words = (word for flag, values in (ours | flags).items() for word in (flag, *values))
    return ["serve", checkpoint.location, *words]


def _lora_flags(adapter: Path, flags: dict[str, list[str]]) -> dict[str, list[str]]:
    config = orjson.loads((adapter / ADAPTER_CONFIG).read_bytes())
    rank = max([config.get("r", 8), *(config.get("rank_pattern") or {}).values()])
    if _reaches_vision(adapter) and "--enable-tower-connector-lora" not in flags:
        raise UsageError(
            f"{adapter} also adapts the vision layers, which vLLM would leave out in silence. Pass "
            "--vllm-args=--enable-tower-connector-lora, or --backend transformers"
        )
    return {
        "--served-model-name": ["base"],
        "--enable-lora": [],
        "--max-lora-rank": [str(next((r for r in _LORA_RANKS if r >= rank), rank))],
        "--lora-modules": [f"{SERVED_NAME}={adapter}"],
    }


def _reaches_vision(adapter: Path) -> bool:
    weights = adapter / "adapter_model.safetensors"
    if not weights.exists():
        return False
    with weights.open("rb") as file:
        names = file.read(min(int.from_bytes(file.read(8), "little"), 2**26))
    return bool(_OUTSIDE_THE_LANGUAGE_MODEL.search(names))


def idle_gpus_note(flags: dict[str, list[str]]) -> str | None:
    sizes = (int(v[0]) for f, v in flags.items() if _PARALLEL.fullmatch(f) and v and v[0].isdigit())
    used, given = 1, _gpus()
    for size in sizes:
        used *= size
    if given <= used:
        return None
    return (
        f'this run has {given} GPUs and uses {used}: --vllm-args "--data-parallel-size {given}" '
        "uses all, or --tensor-parallel-size if the model needs several"
    )


def _gpus() -> int:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return len([device for device in visible.split(",") if device.strip() not in ("", "-1")])
    if not shutil.which("nvidia-smi"):
        return 0
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return sum(line.startswith("GPU ") for line in listing.stdout.splitlines())


def _split(text: str, flag: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from None
