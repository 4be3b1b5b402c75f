"""From what the user typed to a model that hasn't been started yet."""

import asyncio
import os
from dataclasses import dataclass, field
from typing import Any

from vlmbias import __version__
from vlmbias.core.errors import PassingError, RunError, UsageError
from vlmbias.core.options import ModelOptions
from vlmbias.core.setup import DEFAULT_MAX_TOKENS, Settings, Setup
from vlmbias.grading import reader
from vlmbias.models import vllm_command
from vlmbias.models.address import Address, key_from
from vlmbias.models.checkpoint import resolve
from vlmbias.models.function import FunctionModel, ModelFunction
from vlmbias.models.in_process import InProcessModel, library_versions
from vlmbias.models.protocol import Model
from vlmbias.models.providers import ENDPOINT, PROVIDERS, Provider, named_as_thinking
from vlmbias.models.remote import RemoteModel
from vlmbias.models.resident import Resident
from vlmbias.models.vllm_model import VllmModel

_VLLM_ONLY = ("vllm_command", "vllm_args")
_LOCAL_ONLY = (*_VLLM_ONLY, "backend", "image_size", "trust_remote_code")
_REASONING = ("reasoning_effort", "thinking_budget")
_DECODING = (
    *_REASONING,
    "thinking",
    "temperature",
    "max_tokens",
    "system_prompt",
    "request_fields",
)
_SINGLE_TURN = ("neutral", "debias", "locate", "point", "blind")
_LOOK_UP_WAITS = (0.5, 1.0, 2.0)
_LOOK_UP_SECONDS = 30


@dataclass
class Choice:
    model: Model
    notes: list[str] = field(default_factory=list)
    unreachable: str | None = None
    """Why nothing can be asked, where that is known already."""
    can_think: bool = True
    """False where the checkpoint shows no sign of it."""


def choose_model(
    options: ModelOptions, function: ModelFunction | None = None, resident: Resident | None = None
) -> Choice:
    if function:
        return _function(options, function)
    prefix, colon, name = options.model.partition(":")
    if colon and prefix in PROVIDERS:
        if not name:
            raise UsageError(f"--model {options.model} names no model after the colon")
        return _remote(options, PROVIDERS[prefix], name)
    if options.endpoint is not None:
        return _remote(options, ENDPOINT, options.model)
    return _local(options, resident or Resident())


def provider_address(provider: Provider, endpoint: str | None) -> Address:
    url = (
        endpoint if endpoint is not None else os.environ.get(provider.url_variable) or provider.url
    )
    if provider.name == "ollama" and ":" not in url:
        url += ":11434"
    variable = provider.key_variable
    # A provider's own key is read only here, where its prefix was named.
    if not key_from(variable) and (endpoint or provider is ENDPOINT):
        variable = ENDPOINT.key_variable
    elif not key_from(variable) and provider.name == "gemini" and key_from("GOOGLE_API_KEY"):
        variable = "GOOGLE_API_KEY"
    if provider.needs_key and not endpoint and not key_from(variable):
        raise UsageError(f"{provider.name} needs its key in {provider.key_variable}")
    return Address.parse(url, key_from(variable), variable)


def _function(options: ModelOptions, function: ModelFunction) -> Choice:
    _refuse(options, ("endpoint", *_LOCAL_ONLY, *_DECODING), "a Python function")
    if options.prompt not in _SINGLE_TURN:
        raise UsageError(f"--prompt {options.prompt} needs turns, which a Python function lacks")
    setup = _setup(options, "function", thinks=True, weights=options.model_revision or "")
    return Choice(FunctionModel(function, setup))


def _remote(options: ModelOptions, provider: Provider, name: str) -> Choice:
    _refuse(options, _LOCAL_ONLY, "a model that runs elsewhere")
    address = provider_address(provider, options.endpoint)
    thinks = provider.thinks(name) and (options.thinking != "off" or provider.name == "anthropic")
    setup = _setup(options, provider.name, thinks=thinks, endpoint=str(address))
    model = RemoteModel(name, provider, setup, options)
    model.connect(address)
    try:
        said = asyncio.run(_look_up(model, options.retries))
    except RunError as error:
        return Choice(model, unreachable=str(error))
    weights = ", ".join(filter(None, (options.model_revision, said)))
    model.setup = setup.model_copy(update={"weights": weights})
    return Choice(model)


async def _look_up(model: RemoteModel, retries: int) -> str:
    waits = list(_LOOK_UP_WAITS[:retries])
    async with model.http:
        while True:
            try:
                return await asyncio.wait_for(model.look_up(), _LOOK_UP_SECONDS)
            except TimeoutError:
                return ""
            except RunError as error:
                # A restricted key may ask questions and yet not list models.
                if "HTTP 403" in str(error) or "scope" in str(error):
                    return ""
                raise
            except PassingError as error:
                if waits:
                    await asyncio.sleep(waits.pop(0))
                elif str(error).startswith("can't connect"):
                    raise RunError(f"{error}. Is the server running?") from None
                else:
                    return ""


def _local(options: ModelOptions, resident: Resident) -> Choice:
    asked_for_vllm = options.vllm_command or options.vllm_args
    found = "vllm" if asked_for_vllm or vllm_command.is_installed() else "transformers"
    backend = options.backend or found
    if backend == "transformers":
        library_versions()
        _refuse(options, (*_VLLM_ONLY, *_REASONING), "the transformers back end")
        if options.prompt == "tools":
            raise UsageError("--prompt tools needs function calling: use vLLM, or a hosted model")
    flags = vllm_command.users_flags(options)
    checkpoint = resolve(options.model, options.model_revision)
    by_itself = named_as_thinking(options.model) or checkpoint.thinks()
    can_think = by_itself or "think" in checkpoint.template() or "--reasoning-parser" in flags
    thinks = by_itself and options.thinking != "off"
    setup = _setup(options, backend, thinks=thinks, weights=checkpoint.weights)
    if backend == "transformers":
        why = [] if options.backend else ["vLLM isn't installed, so transformers runs the model"]
        return Choice(
            InProcessModel(checkpoint, setup, options, resident), why, can_think=can_think
        )
    idle = vllm_command.idle_gpus_note(flags)
    model = VllmModel(checkpoint, setup, options, resident)
    return Choice(model, [idle] if idle else [], can_think=can_think)


def _setup(options: ModelOptions, backend: str, *, thinks: bool, **known: Any) -> Setup:
    shared = Settings.model_fields.keys() & type(options).model_fields.keys()
    settings = Settings.model_validate(
        {name: getattr(options, name) for name in shared}
        | {
            "backend": backend,
            "max_tokens": options.max_tokens or DEFAULT_MAX_TOKENS,
            "temperature": None if options.temperature == "model" else options.temperature,
            "vllm_args": vllm_command.shaping(vllm_command.users_flags(options)),
            "reader": reader.VERSION,
        }
    )
    if settings.thinking == "off" and settings.asks_to_think:
        raise UsageError("--thinking off contradicts --reasoning-effort and --thinking-budget")
    if (settings.thinking_budget or 0) >= settings.max_tokens:
        raise UsageError("--thinking-budget leaves no room for an answer: raise --max-tokens")
    # Greedy decoding makes thinking models loop, so they keep their makers' sampling.
    if options.temperature is None and not (thinks or settings.asks_to_think):
        settings = settings.model_copy(update={"temperature": 0.0})
    return Setup(model=options.model, settings=settings, versions={"vlmbias": __version__}, **known)


def _refuse(options: ModelOptions, names: tuple[str, ...], what: str) -> None:
    for name in names:
        if getattr(options, name) != ModelOptions.model_fields[name].default:
            raise UsageError(f"--{name.replace('_', '-')} can't be applied to {what}")
