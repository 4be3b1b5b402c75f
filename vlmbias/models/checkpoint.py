"""A Hugging Face id or a folder, pinned to exactly the files that will be loaded."""

import hashlib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from vlmbias.core.base import digest
from vlmbias.core.errors import UsageError
from vlmbias.core.files import cache_dir, stamp, write_atomically

ADAPTER_CONFIG = "adapter_config.json"
_HUB_ID = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
# What trainers, and we, leave beside the weights. None of it is loaded.
_NOT_LOADED = re.compile(
    r"\..*|checkpoint-\d+|global_step\d+|runs|wandb|reports|snapshots|__pycache__"
    r"|(?:optimizer|scheduler|rng_state|scaler|training_args|trainer_state).*|.*\.(?:md|log)"
)


@dataclass(frozen=True)
class Checkpoint:
    location: str
    """A folder's path, or a Hub id."""
    commit: str | None
    weights: str
    adapter: Path | None = None

    def text(self, name: str) -> str:
        """One of its small files; empty if it has none of that name."""
        file = (
            _hub_file(self.location, name, self.commit)
            if self.commit
            else Path(self.location, name)
        )
        return file.read_text("utf-8") if file and file.is_file() else ""

    def config(self, name: str) -> dict[str, Any]:
        return _parsed(self.text(name) or "{}", f"{self.location}/{name}")

    def template(self) -> str:
        template = self.text("chat_template.jinja") or self.text("chat_template.json")
        return template or str(self.config("tokenizer_config.json").get("chat_template"))

    def thinks(self) -> bool:
        """Whether its chat template opens the reply with reasoning, or has a switch for that."""
        return "think" in self.template().rpartition("add_generation_prompt")[2]

    def processor_settings(self, size: int | None) -> dict[str, Any]:
        if size is None:
            return {}
        config = self.config("processor_config.json").get("image_processor")
        config = config or self.config("preprocessor_config.json")
        own = config["size"] if isinstance(config.get("size"), dict) else {}
        # Qwen's processors, and their kin, count an image's pixels where others measure its edge.
        if "max_pixels" in config or "merge_size" in config:
            least = min(config.get("min_pixels") or own.get("shortest_edge") or 1, size * size)
            edges = {"shortest_edge": least, "longest_edge": size * size}
            return {"size": edges, "min_pixels": least, "max_pixels": size * size}
        if own.get("longest_edge"):
            return {
                "size": {edge: min(px, size) for edge, px in own.items()} | {"longest_edge": size}
            }
        raise UsageError(f"--image-size: the image processor of {self.location} has a fixed size")


def resolve(name: str, revision: str | None = None) -> Checkpoint:
    folder = Path(name).expanduser()
    if folder.is_dir():
        folder = folder.resolve()
        if not any((folder / config).is_file() for config in ("config.json", ADAPTER_CONFIG)):
            raise UsageError(f"{name} is no checkpoint: it has no config.json or {ADAPTER_CONFIG}")
        found = Checkpoint(str(folder), None, f"sha256:{fingerprint(folder)}")
    else:
        folder = _on_the_hub(name, revision)
        found = Checkpoint(name, folder.name, folder.name)
    return _on_its_base(found, folder) if (folder / ADAPTER_CONFIG).is_file() else found


def _on_its_base(adapter: Checkpoint, folder: Path) -> Checkpoint:
    config = adapter.config(ADAPTER_CONFIG)
    name = config.get("base_model_name_or_path")
    if not name or Path(name).resolve() == folder:
        raise UsageError(f"{folder / ADAPTER_CONFIG} doesn't name another model as its base")
    base = resolve(name, config.get("revision"))
    if adapter.commit:
        _hub_file(adapter.location, "adapter_model.safetensors", adapter.commit)
    return Checkpoint(base.location, base.commit, f"{adapter.weights} on {base.weights}", folder)


def _on_the_hub(name: str, revision: str | None) -> Path:
    if not _HUB_ID.fullmatch(name):
        raise UsageError(f"--model {name}: there is no such folder, and it isn't a Hugging Face id")
    for config in ("config.json", ADAPTER_CONFIG):
        if file := _hub_file(name, config, revision):
            return file.parent
    raise UsageError(f"--model {name}: Hugging Face has no config.json for it")


def _hub_file(repository: str, name: str, revision: str | None) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(repository, name, revision=revision))
    except errors.EntryNotFoundError as error:
        # Offline, a file that isn't cached can't be told from one that doesn't exist.
        if name != "config.json" or not isinstance(error, errors.LocalEntryNotFoundError):
            return None
        cause: Exception = error
    except (OSError, ValueError, errors.HfHubHTTPError) as error:
        cause = error
    raise UsageError(
        f"--model {repository}: there is no such folder, and Hugging Face didn't give it "
        f"({str(cause).strip().splitlines()[0]}). For a model on a server, add --endpoint"
    )


def _parsed(text: str, where: str) -> dict[str, Any]:
    try:
        return dict(orjson.loads(text))
    except (ValueError, TypeError) as error:
        raise UsageError(f"{where} is damaged: {error}") from None


def fingerprint(path: Path) -> str:
    """Of the files' whole contents: a new checkpoint can have the old one's names and sizes."""
    files = sorted(_loaded_files(path))
    try:
        with ThreadPoolExecutor(8) as pool:
            hashes = list(pool.map(_content_hash, files))
    except OSError as error:
        raise UsageError(f"{error.filename} can't be read: {error.strerror}") from None
    return digest(*(file.relative_to(path).as_posix() for file in files), *hashes)


def _loaded_files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in path.iterdir():
        if not _NOT_LOADED.fullmatch(entry.name):
            yield from _loaded_files(entry)


def _content_hash(file: Path) -> str:
    state = stamp(file.resolve())
    remembered = cache_dir() / "hashes" / digest(state) if state else None
    if remembered and remembered.exists():
        return remembered.read_text()
    with file.open("rb") as content:
        hashed = hashlib.file_digest(content, "sha256").hexdigest()
    if remembered:
        write_atomically(remembered, hashed)
    return hashed
