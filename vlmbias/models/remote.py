"""A model behind HTTP."""

import re
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import orjson

from vlmbias.core.errors import CaseError, PassingError, RunError, UnsupportedError, UsageError
from vlmbias.core.options import ModelOptions
from vlmbias.core.reply import Reply, Request
from vlmbias.core.setup import DEFAULT_MAX_TOKENS, Setup
from vlmbias.models.address import Address
from vlmbias.models.faults import RejectedError, UnknownModelError
from vlmbias.models.http import Http
from vlmbias.models.protocol import Model, Status
from vlmbias.models.providers import Provider

_OURS_ALONE = ("model", "messages", "stream", "n")
_LISTED = ("id", "root", "parent", "digest", "max_model_len")
_ROOM_FOR_THE_PROMPT = 8192
_UNSUPPORTED = re.compile(
    r"unsupported|not support|unknown|unrecognized|not (?:permitted|allowed)|invalid|deprecated"
    r"|only the default|requires|must be",
    re.I,
)
_NO_ROOM = re.compile(
    r"context (?:length|window)|tokens\W* is too large|at most \d+ completion", re.I
)


class RemoteModel(Model):
    def __init__(self, name: str, provider: Provider, setup: Setup, options: ModelOptions) -> None:
        self.setup = setup
        self._name, self._provider, self._options = name, provider, options
        self._open = AsyncExitStack()
        settings = setup.settings
        fields = provider.fields(settings) | {"temperature": settings.temperature}
        self._fields = {field: value for field, value in fields.items() if value is not None}
        self._seeded = provider.takes_seed and settings.temperature != 0
        if clash := settings.request_fields.keys() & {*_OURS_ALONE}:
            raise UsageError(f"--request-fields can't set {min(clash)!r}")

    def connect(self, address: Address) -> None:
        headers = self._provider.wire.headers(address)
        self.http = Http(address, self._options.request_timeout, headers)

    async def start(self, status: Status, log: Path) -> None:
        await self._open.enter_async_context(self.http)

    async def stop(self) -> None:
        await self._open.aclose()

    async def look_up(self) -> str:
        """What the server says of this model. Also fits our default token limit to its context."""
        entry = next((e for e in await self._served() if e.get("id") == self._name), {})
        self.joins_requests = entry.get("owned_by") == "vllm"
        context = entry.get("max_model_len")
        tight = isinstance(context, int) and context < DEFAULT_MAX_TOKENS + _ROOM_FOR_THE_PROMPT
        if tight and self._options.max_tokens is None:
            # Without a limit the server gives the reply all the room that is left.
            self._fields.pop("max_tokens", None)
        said = ", ".join(f"{field} {entry[field]}" for field in _LISTED if entry.get(field))
        return self.http.address.hide(said)

    async def ask(self, request: Request) -> Reply:
        fields = self._fields | ({"seed": request.seed} if self._seeded else {})
        settings, wire = self.setup.settings, self._provider.wire
        sent: list[str] = []

        def body() -> bytes:
            ours = fields | wire.write(request, settings.system_prompt)
            whole = _merged(ours, settings.request_fields)
            sent[:] = (field for field in whole if field not in _OURS_ALONE)
            return orjson.dumps({"model": self._name} | whole)

        try:
            return self._read(await self.http.post(wire.PATH, body))
        except UnknownModelError as error:
            raise await self._unknown(error) from None
        except RejectedError as error:
            if not self._adapted(str(error), fields):
                raise _blamed(error, sent) from None
        return await self.ask(request)

    def _read(self, body: dict[str, Any]) -> Reply:
        address = self.http.address
        try:
            reply: Reply = self._provider.wire.read(_cleaned(body, address))
        except LookupError, TypeError, AttributeError, ValueError, RecursionError:
            raise PassingError(f"the reply is no answer: {address.hide(str(body))[:200]}") from None
        return reply

    def _adapted(self, complaint: str, sent: dict[str, Any]) -> bool:
        """Gives up a default of ours that the server turned down; never a user's own setting."""
        unsupported = _UNSUPPORTED.search(complaint)
        if "max_tokens" in sent and unsupported and "max_completion_tokens" in complaint:
            self._fields["max_completion_tokens"] = sent["max_tokens"]
            self._fields.pop("max_tokens", None)
            return True
        if "temperature" in complaint and "temperature" in sent:
            if self._options.temperature is not None:
                return False
            self._fields.pop("temperature", None)
            self.setup = self.setup.model_copy(update={"refused": ("temperature",)})
            return True
        if "seed" in sent and re.search(r"\bseed\b", complaint):
            self._seeded = False
            return True
        limits = sent.keys() & {"max_tokens", "max_completion_tokens"}
        too_long = _NO_ROOM.search(complaint) and re.search("max_|completion", complaint)
        if limits and too_long and self._options.max_tokens is None:
            self._fields = {k: v for k, v in self._fields.items() if k not in limits}
            return True
        return False

    async def _served(self) -> list[dict[str, Any]]:
        try:
            listing = (await self.http.get("models")).get("data")
        except UnknownModelError, CaseError:
            return []
        return [e for e in listing if isinstance(e, dict)] if isinstance(listing, list) else []

    async def _unknown(self, error: UnknownModelError) -> RunError:
        address = self.http.address
        try:
            names = [str(entry.get("id")) for entry in await self._served()]
        except PassingError, RunError:
            names = []
        served = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
        fix = (
            f"It serves: {served}" if names else "Check --model, and that the URL ends as /v1 does"
        )
        return RunError(address.hide(f"{address} doesn't serve {self._name!r} ({error}). {fix}"))


def _merged(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    both = (k for k in theirs if isinstance(theirs[k], dict) and isinstance(ours.get(k), dict))
    return ours | theirs | {key: _merged(ours[key], theirs[key]) for key in both}


def _cleaned(value: Any, address: Address) -> Any:
    """Without a key that the server echoed, or half a character that a token limit left."""
    if isinstance(value, str):
        return address.hide_in_reply(value.encode(errors="replace").decode())
    if isinstance(value, dict):
        return {key: _cleaned(item, address) for key, item in value.items()}
    return [_cleaned(item, address) for item in value] if isinstance(value, list) else value


def _blamed(error: RejectedError, sent: list[str]) -> Exception:
    """A field that the server won't take would fail every case; an image, only its own."""
    complaint = str(error)
    if _NO_ROOM.search(complaint):
        return CaseError(f"{complaint} (a lower --max-tokens may leave room)")
    for field in sent if _UNSUPPORTED.search(complaint) else ():
        if re.search(rf"\b{re.escape(field).replace('_', '[_ ]')}\b", complaint):
            return UnsupportedError(f"the server won't take `{field}` as it was sent ({complaint})")
    return error
