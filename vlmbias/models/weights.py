"""A checkpoint loaded with transformers, on whatever device there is."""

import gc
import warnings
from typing import Any

import torch
import transformers

from vlmbias.core.errors import RunError
from vlmbias.models.checkpoint import Checkpoint


class Weights:
    def __init__(
        self, checkpoint: Checkpoint, image_size: int | None, trust_remote_code: bool
    ) -> None:
        self.processor, self.model = _load(checkpoint, image_size, trust_remote_code)

    def close(self) -> None:
        del self.model
        # The next model needs the GPU's memory now, and not at some later collection.
        if torch.accelerator.is_available():
            gc.collect()


def _load(
    checkpoint: Checkpoint, image_size: int | None, trust_remote_code: bool
) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    pinned = {"revision": checkpoint.commit, "trust_remote_code": trust_remote_code}
    accelerated = torch.accelerator.is_available()
    try:
        processor = transformers.AutoProcessor.from_pretrained(
            checkpoint.location, **pinned, **checkpoint.processor_settings(image_size)
        )
        model, loading = transformers.AutoModelForImageTextToText.from_pretrained(
            checkpoint.location,
            **pinned,
            dtype="auto" if accelerated else torch.float32,
            device_map="auto" if accelerated else None,
            output_loading_info=True,
        )
        if checkpoint.adapter:
            model = _adapted(model, str(checkpoint.adapter))
    except Exception as error:
        fix = ". Pass --trust-remote-code to allow it" if "trust_remote_code" in str(error) else ""
        cause = " ".join(str(error).split())[:600]
        raise RunError(f"transformers can't load {checkpoint.location}: {cause}{fix}") from None
    if missing := sorted(loading["missing_keys"]):
        # transformers would fill them with random numbers, and the answers would be no model's.
        raise RunError(f"{checkpoint.location} lacks {len(missing)} weights, such as {missing[0]}")
    return processor, model.eval()


def _adapted(model: Any, adapter: str) -> Any:
    from peft import PeftModel

    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*missing adapter keys")
        return PeftModel.from_pretrained(model, adapter).merge_and_unload()
