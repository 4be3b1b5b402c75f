"""What a model holds of an image, layer by layer. The layers are found from its structure."""

import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vlmbias.core.base import digest
from vlmbias.core.errors import RunError
from vlmbias.core.files import cache_dir, write_atomically
from vlmbias.core.reply import Request, Turn
from vlmbias.models.generation import model_inputs
from vlmbias.models.in_process import InProcessModel

Features = dict[str, np.ndarray[Any, Any]]
"""By layer, from the vision encoder on."""
_BATCH = 8


def extract(
    model: InProcessModel, turns: Sequence[Turn], progress: Callable[[int, int], None]
) -> Features:
    """A row for each turn. The model is loaded only if the cache lacks some."""
    setup = model.setup
    libraries = [setup.versions[name] for name in ("vlmbias", "transformers", "torch", "pillow")]
    identity = digest(str(setup.weights), setup.settings.model_dump_json(), *libraries)
    folder = cache_dir() / "features" / identity

    def path(turn: Turn) -> Path:
        return folder / f"{digest(turn.text, turn.image.pixels if turn.image else '')}.npz"

    missing, done = [turn for turn in dict.fromkeys(turns) if not path(turn).exists()], 0
    for batch in _batches(missing):
        progress(done, len(missing))
        features = _forward(model, batch)
        for row, turn in enumerate(batch):
            file = io.BytesIO()
            own: dict[str, Any] = {name: rows[row] for name, rows in features.items()}
            np.savez(file, **own)
            write_atomically(path(turn), file.getvalue())
        done += len(batch)
    stored = [dict(np.load(path(turn))) for turn in turns]
    return {name: np.stack([each[name] for each in stored]) for name in stored[0]}


def _batches(turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    """Images of one size, which take equal shares of the vision encoder's output."""
    by_size: dict[object, list[Turn]] = {}
    for turn in turns:
        by_size.setdefault(turn.image and (turn.image.width, turn.image.height), []).append(turn)
    for alike in by_size.values():
        yield from (alike[start : start + _BATCH] for start in range(0, len(alike), _BATCH))


def _forward(model: InProcessModel, batch: Sequence[Turn]) -> Features:
    weights = model.weights()
    network, seen = weights.model, list[Any]()
    requests = [Request((turn,)) for turn in batch]
    inputs = model_inputs(weights.processor, requests, model.setup.settings)
    inputs = inputs.to(network.device, dtype=network.dtype)
    is_image = inputs["input_ids"] == getattr(network.config, "image_token_id", -1)
    if not is_image.any(dim=1).all():
        raise RunError("the probe needs a model that takes an image as tokens among the text's")
    last_block = _blocks(network.get_encoder("image"))[-1]
    hook = last_block.register_forward_hook(lambda _module, _given, made: seen.append(made))
    with hook, torch.inference_mode():
        states = network.base_model(**inputs, output_hidden_states=True).hidden_states
    vision = seen[-1][0] if isinstance(seen[-1], tuple) else seen[-1]
    # What enters the first language layer, at an image's tokens, is the projector's output.
    projected = states[0].float() * is_image[..., None]
    pooled = {
        "vision encoder": vision.float().reshape(len(batch), -1, vision.shape[-1]).mean(dim=1),
        "projector": projected.sum(dim=1) / is_image.sum(dim=1, keepdim=True),
        # Padding is on the left, so the last token is the one that the answer is read from.
        **{f"layer {number}": state[:, -1] for number, state in enumerate(states[1:], 1)},
    }
    return {name: rows.float().cpu().numpy() for name, rows in pooled.items()}


def _blocks(encoder: Any) -> Any:
    stacks = [part for part in encoder.modules() if isinstance(part, torch.nn.ModuleList)]
    if not stacks:
        raise RunError("the probe can't find the blocks of this model's vision encoder")
    return max(stacks, key=len)
