"""Keeps a model busy: asks each job once, and hands over each attempt as it ends."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from vlmbias.core.attempt import Attempt
from vlmbias.core.case import Case, ImageSource
from vlmbias.core.errors import CaseError, RunError
from vlmbias.core.image import SentImage
from vlmbias.core.options import Options
from vlmbias.core.reply import Reply, Request
from vlmbias.models.protocol import Model, Status
from vlmbias.prompts.asking import Asking
from vlmbias.prompts.ways import WAYS
from vlmbias.run.pacing import Pacer
from vlmbias.run.reuse import Reuse
from vlmbias.sources.image_pool import ImagePool

_IMAGES_AHEAD = 64


@dataclass(frozen=True)
class Job:
    case: Case
    draw: int
    examples: Sequence[Case]
    done: Callable[[Attempt], None]


class Dispatcher:
    """Starts the model at the first request that needs it. Close it to stop the model."""

    def __init__(
        self, model: Model, options: Options, pool: ImagePool, status: Status, log: Path
    ) -> None:
        self._model, self._options, self._pool = model, options, pool
        self._status, self._log = status, log
        self._starting: asyncio.Task[None] | None = None
        self._pacer = Pacer(options, model.concurrency)

    async def close(self) -> None:
        if self._starting:
            self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        await self._model.stop()

    async def run(self, jobs: Sequence[Job]) -> None:
        """Raises RunError when nothing more can be asked."""
        self._reuse = Reuse(self._model, read=not self._options.no_reuse)
        await self._reuse.open()
        by_image: dict[tuple[str, str], list[Job]] = defaultdict(list)
        for job in jobs:
            by_image[job.case.image.content, job.case.image.title].append(job)
        groups = list(by_image.values())
        if self._model.joins_requests:
            groups = [[job] for group in groups for job in group]
        ahead = asyncio.Semaphore(_IMAGES_AHEAD)
        try:
            async with asyncio.TaskGroup() as tasks:
                for same_image in groups:
                    await ahead.acquire()
                    tasks.create_task(self._ask_about(same_image, _once(ahead.release), tasks))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _ask_about(
        self, jobs: list[Job], admitted: Callable[[], None], tasks: asyncio.TaskGroup
    ) -> None:
        """The first question goes alone, so the others find its image in the server's cache."""
        first, *others = jobs

        @_once
        def release_others() -> None:
            admitted()
            for job in others:
                tasks.create_task(self._do(job))

        await self._do(first, admitted, release_others)
        release_others()

    async def _do(
        self,
        job: Job,
        admitted: Callable[[], None] | None = None,
        tried: Callable[[], None] = lambda: None,
    ) -> None:
        case, image, twin = job.case, None, None

        async def send(request: Request) -> Reply:
            return await self._send(replace(request, seed=job.draw), admitted, tried)

        try:
            image = await self._image(case.image)
            examples = [(each, await self._image(each.image)) for each in job.examples]
            with suppress(CaseError):
                twin = await self._image(case.twin_image) if case.twin_image else None
            way = WAYS[self._options.prompt]
            reply, error = await way.converse(Asking(case, image, examples, send)), None
        except CaseError as problem:
            reply, error = None, str(problem)
        job.done(
            Attempt(
                id=case.id, draw=job.draw, image=image, twin_image=twin, reply=reply, error=error
            )
        )

    async def _image(self, source: ImageSource) -> SentImage:
        try:
            image = self._pool.request(source)
            # Shielded, for other cases wait for the same image.
            return (
                image.result() if image.done() else await asyncio.shield(asyncio.wrap_future(image))
            )
        except BrokenExecutor:
            raise RunError("a process that draws the pictures was killed") from None

    async def _start(self) -> None:
        await self._model.start(self._status, self._log)
        self._status("")

    async def _send(
        self, request: Request, admitted: Callable[[], None] | None, tried: Callable[[], None]
    ) -> Reply:
        if known := self._reuse.find(request):
            return known
        self._starting = self._starting or asyncio.create_task(self._start())
        await asyncio.shield(self._starting)

        async def ask() -> Reply:
            try:
                return await self._model.ask(request)
            finally:
                if not (task := asyncio.current_task()) or not task.cancelling():
                    tried()

        reply, seconds = await self._pacer.call(ask, admitted)
        reply = reply.model_copy(update={"seconds": round(seconds, 3)})
        await self._reuse.keep(request, reply)
        return reply


def _once(action: Callable[[], None]) -> Callable[[], None]:
    pending = [action]
    return lambda: pending.pop()() if pending else None
