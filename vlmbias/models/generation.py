"""Answers batches with transformers, and encodes each image once."""

import inspect
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image

from vlmbias.core.reply import Reply, Request, Tokens, Turn
from vlmbias.core.setup import Settings
from vlmbias.models.providers import thinking_switch

_IMAGES_REMEMBERED = 32
_PLAIN_FEATURES = {"last_hidden_state", "pooler_output"}


def model_inputs(processor: Any, requests: Sequence[Request], settings: Settings) -> Any:
    return processor.apply_chat_template(
        [_messages(request, settings.system_prompt) for request in requests],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs={"padding": True, "padding_side": "left"},
        **(thinking_switch(settings) or {}),
    )


def _messages(request: Request, system_prompt: str | None) -> list[dict[str, Any]]:
    def message(role: str, text: str, *images: dict[str, Any]) -> dict[str, Any]:
        return {"role": role, "content": [*images, {"type": "text", "text": text}]}

    messages = [message("system", system_prompt)] if system_prompt else []
    for turn in request.turns:
        if isinstance(turn, Reply):
            messages.append(message("assistant", turn.text.strip()))
        elif turn.image:
            with Image.open(turn.image.path) as image:
                shown = {"type": "image", "image": image.convert("RGB")}
            messages.append(message("user", turn.text, shown))
        else:
            messages.append(message("user", turn.text))
    return messages


class Generator:
    def __init__(
        self, processor: Any, model: Any, settings: Settings, halt: threading.Event
    ) -> None:
        self._processor, self._model, self._settings, self._halt = processor, model, settings, halt
        self._features: OrderedDict[tuple[str, ...], Any] = OrderedDict()
        takes_features = "mm_encoder_outputs" in inspect.signature(model.forward).parameters
        self._encode = takes_features and getattr(model.base_model, "get_image_features", None)
        ends = model.generation_config.eos_token_id
        self._ends = {
            *(ends if isinstance(ends, list) else [ends]),
            processor.tokenizer.eos_token_id,
        }
        self._ends.discard(None)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        features = [self._encoded(request) for request in requests]
        sampled = self._settings.temperature != 0
        if len(requests) > 1 and (sampled or not all(map(_can_be_joined, features))):
            return [reply for request in requests for reply in self.answer([request])]
        inputs = self._inputs(requests)
        if features[0] is not None:
            inputs = {
                name: value for name, value in inputs.items() if not name.startswith("pixel_")
            }
            inputs["mm_encoder_outputs"] = {"image": _joined(features)}
        torch.manual_seed(requests[0].seed)
        length = inputs["input_ids"].shape[1]
        given = inputs["attention_mask"].sum(dim=1).tolist()
        written = self._model.generate(**inputs, **self._decoding(length))[:, length:]
        return [self._reply(row.tolist(), size) for row, size in zip(written, given, strict=True)]

    def _inputs(self, requests: Sequence[Request]) -> dict[str, Any]:
        inputs = model_inputs(self._processor, requests, self._settings)
        return dict(inputs.to(self._model.device, dtype=self._model.dtype))

    def _encoded(self, request: Request) -> Any:
        turns = (turn for turn in request.turns if isinstance(turn, Turn))
        images = tuple(turn.image.pixels for turn in turns if turn.image)
        if not (self._encode and images):
            return None
        if images not in self._features:
            inputs = self._inputs([request])
            wanted = inspect.signature(self._encode).parameters.keys() & inputs.keys()
            self._features[images] = self._encode(
                **{k: inputs[k] for k in wanted}, return_dict=True
            )
            if len(self._features) > _IMAGES_REMEMBERED:
                self._features.popitem(last=False)
        self._features.move_to_end(images)
        return self._features[images]

    def _decoding(self, prompt_length: int) -> dict[str, Any]:
        settings = self._settings
        context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        room = max(1, context - prompt_length) if context else settings.max_tokens
        sampling: dict[str, Any] = {}
        if settings.temperature == 0:
            sampling = {"do_sample": False, "repetition_penalty": 1.0}
        elif settings.temperature is not None:
            sampling = {"do_sample": True, "temperature": settings.temperature}
        return {
            "max_new_tokens": min(settings.max_tokens, room),
            "eos_token_id": sorted(self._ends),
            "stopping_criteria": [self._halted],
            **sampling,
            **settings.request_fields,
        }

    def _halted(self, written: Any, *_: Any, **__: Any) -> Any:
        return torch.full((len(written),), self._halt.is_set(), device=written.device)

    def _reply(self, written: list[int], given: int) -> Reply:
        end = next((index for index, token in enumerate(written) if token in self._ends), None)
        # Special tokens stay: some of them mark where reasoning begins and ends.
        text = self._processor.tokenizer.decode(written[:end], skip_special_tokens=False)
        length = len(written) if end is None else end + 1
        return Reply(text=text, cut_off=end is None, tokens=Tokens(input=given, output=length))


def _can_be_joined(features: Any) -> bool:
    return (
        features is not None
        and set(features) <= _PLAIN_FEATURES
        and isinstance(features.pooler_output, list | tuple)
    )


def _joined(features: Sequence[Any]) -> Any:
    if len(features) == 1:
        return features[0]
    return type(features[0])(pooler_output=[part for f in features for part in f.pooler_output])
