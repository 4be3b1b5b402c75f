"""Replies kept across runs, for a greedy local model of which everything is known."""

from contextlib import suppress
from pathlib import Path

from vlmbias.core.base import digest
from vlmbias.core.files import cache_dir, write_atomically
from vlmbias.core.reply import Reply, Request, Turn
from vlmbias.models.protocol import Model


class Reuse:
    def __init__(self, model: Model, *, read: bool) -> None:
        setup, settings = model.setup, model.setup.settings
        greedy = settings.temperature == 0 and not settings.request_fields and settings.repeat == 1
        self._model = model
        self._folder: Path | None = None
        if greedy and model.identity and setup.weights:
            shaping = (setup.weights, settings.model_dump_json(), setup.versions["vlmbias"])
            self._folder = cache_dir() / "replies" / digest(model.identity, *shaping)
        self._read = read
        self._known: Path | None = None

    async def open(self) -> None:
        # Asking vLLM for its version takes seconds, so it is asked only where it could matter.
        if self._read and self._folder and self._folder.exists():
            self._known = await self._of_this_version()

    def find(self, request: Request) -> Reply | None:
        if self._known:
            with suppress(OSError, ValueError):
                reply = Reply.model_validate_json((self._known / _key(request)).read_bytes())
                return reply.model_copy(update={"reused": True})
        return None

    async def keep(self, request: Request, reply: Reply) -> None:
        if folder := await self._of_this_version():
            write_atomically(folder / _key(request), reply.model_dump_json())

    async def _of_this_version(self) -> Path | None:
        version = self._folder and await self._model.version()
        return self._folder / digest(version) if self._folder and version else None


def _key(request: Request) -> str:
    turns = [
        (turn.text, turn.image and turn.image.pixels, turn.call_id)
        if isinstance(turn, Turn)
        else (turn.text, turn.verbatim)
        for turn in request.turns
    ]
    return digest(repr((turns, request.tools, request.may_call)))
