"""A checkpoint run in this process through transformers, for machines without vLLM."""

import asyncio
import threading
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from vlmbias.core.errors import CaseError, RunError, UsageError
from vlmbias.core.options import ModelOptions
from vlmbias.core.reply import Reply, Request
from vlmbias.core.setup import Setup
from vlmbias.core.threads import in_thread
from vlmbias.models.checkpoint import Checkpoint
from vlmbias.models.protocol import Model, Status
from vlmbias.models.resident import Resident

if TYPE_CHECKING:
    from vlmbias.models.generation import Generator
    from vlmbias.models.weights import Weights

_BATCH = 8


def library_versions() -> dict[str, str]:
    try:
        return {name: metadata.version(name) for name in ("transformers", "torch", "pillow")}
    except metadata.PackageNotFoundError:
        raise UsageError(
            "a local model needs a back end: install vlmbias with its `vllm` or `transformers` "
            "extra, or pass --vllm-command. For a model on a server, pass --endpoint"
        ) from None


class InProcessModel(Model):
    def __init__(
        self, checkpoint: Checkpoint, setup: Setup, options: ModelOptions, resident: Resident
    ) -> None:
        self.setup = setup.model_copy(update={"versions": setup.versions | library_versions()})
        self.concurrency, self.identity, self.joins_requests = _BATCH, "in-process", True
        self._checkpoint, self._options, self._resident = checkpoint, options, resident
        self._waiting: asyncio.Queue[tuple[Request, asyncio.Future[Reply]]] = asyncio.Queue()
        self._halt = threading.Event()
        self._serving: asyncio.Task[None] | None = None
        checkpoint.processor_settings(options.image_size)

    async def start(self, status: Status, log: Path) -> None:
        status(f"loading {self._checkpoint.location} with transformers")
        self._serving = asyncio.create_task(self._serve(await in_thread(self._load)))

    async def ask(self, request: Request) -> Reply:
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((request, reply))
        return await reply

    async def stop(self) -> None:
        self._halt.set()
        if self._serving:
            self._serving.cancel()
        self._resident.leave()

    async def version(self) -> str:
        return repr(library_versions())

    def weights(self) -> Weights:
        from vlmbias.models.weights import Weights

        which = (self._checkpoint, self._options.image_size, self._options.trust_remote_code)
        return self._resident.get(which, lambda: Weights(*which))

    def _load(self) -> Generator:
        from vlmbias.models.generation import Generator

        weights = self.weights()
        return Generator(weights.processor, weights.model, self.setup.settings, self._halt)

    async def _serve(self, generator: Generator) -> None:
        while True:
            batch = [await self._waiting.get()]
            # The questions that the last replies released join this batch.
            await asyncio.sleep(0.01)
            while len(batch) < _BATCH and not self._waiting.empty():
                batch.append(self._waiting.get_nowait())
            replies = await in_thread(_answered, generator, [request for request, _ in batch])
            for (_, future), reply in zip(batch, replies, strict=True):
                if future.done():
                    continue
                if isinstance(reply, Reply):
                    future.set_result(reply)
                else:
                    future.set_exception(reply)


def _answered(generator: Generator, requests: list[Request]) -> list[Reply | Exception]:
    try:
        return list(generator.answer(requests))
    except Exception as error:
        if len(requests) > 1:
            # Alone, each may fit in memory, and a bad image costs only its own case.
            return [reply for request in requests for reply in _answered(generator, [request])]
        problem = f"transformers raised {type(error).__name__}: {error}"
        return [RunError(problem) if "model_kwargs" in problem else CaseError(problem)]
