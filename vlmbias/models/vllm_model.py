"""A checkpoint, served by a vLLM that we start and stop."""

import asyncio
import os
import re
import time
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from vlmbias.core.base import digest
from vlmbias.core.errors import CaseError, PassingError, RunError
from vlmbias.core.options import ModelOptions
from vlmbias.core.reply import Reply, Request
from vlmbias.core.setup import Setup
from vlmbias.models import vllm_command
from vlmbias.models.checkpoint import Checkpoint
from vlmbias.models.protocol import Status
from vlmbias.models.providers import ENDPOINT
from vlmbias.models.remote import RemoteModel
from vlmbias.models.resident import Resident
from vlmbias.models.vllm_process import VllmProcess

_VERSION_SECONDS = 120


class VllmModel(RemoteModel):
    def __init__(
        self, checkpoint: Checkpoint, setup: Setup, options: ModelOptions, resident: Resident
    ) -> None:
        super().__init__(vllm_command.SERVED_NAME, ENDPOINT, setup, options)
        self._program, self._resident = vllm_command.program(options), resident
        self.joins_requests = True
        greedy = setup.settings.temperature == 0
        arguments = vllm_command.serve_arguments(checkpoint, options, greedy=greedy)
        self._command = [*self._program, *arguments]
        flags = vllm_command.users_flags(options)
        if (files := vllm_command.what_flags_load(flags)) is not None:
            switches = sorted(item for item in os.environ.items() if item[0].startswith("VLLM_"))
            self.identity = digest(files, repr((self._program, flags, switches)))
        self._server: VllmProcess | None = None
        self._version: str | None = None

    async def start(self, status: Status, log: Path) -> None:
        server = self._resident.get(self._command, lambda: VllmProcess(self._command, log))
        self._server = server
        self.connect(server.address)
        await super().start(status, log)
        while not await self._is_ready():
            status(f"starting vLLM: {server.last_line}".removesuffix(": "))
            await self._raise_if_dead(0.25)
        with suppress(PassingError, CaseError, RunError):
            self._version = server.version = str((await self.http.get("/version"))["version"])
            versions = self.setup.versions | {"vllm": self._version}
            self.setup = self.setup.model_copy(update={"versions": versions})

    async def ask(self, request: Request) -> Reply:
        try:
            return await super().ask(request)
        except PassingError:
            # When its engine crashes, vLLM answers with errors for a moment before it exits.
            await self._raise_if_dead(2)
            raise

    async def stop(self) -> None:
        await super().stop()
        self._resident.leave()

    async def version(self) -> str | None:
        if self._version is None and (running := self._resident.present(self._command)):
            self._version = running.version
        if self._version is None and self._server is None:
            asked = await asyncio.create_subprocess_exec(
                *self._program, "--version", stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
            )
            try:
                said, _ = await asyncio.wait_for(asked.communicate(), _VERSION_SECONDS)
                # As /version gives it: without the build's "+cpu" or "+cu128".
                versions = re.findall(r"^(\d+\.\d+[\w.]*)(?:\+\S*)?$", said.decode(), re.M)
                self._version = versions[-1] if versions else None
            except TimeoutError:
                return None
            finally:
                with suppress(ProcessLookupError):
                    asked.kill()
        return self._version and self._version.partition("+")[0]

    async def _is_ready(self) -> bool:
        try:
            # Behind the key, unlike /health, so another server on this port can't pass for ours.
            return bool(await self.look_up())
        except PassingError:
            return False

    async def _raise_if_dead(self, patience: float) -> None:
        assert self._server
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            await asyncio.sleep(0.05)
            if ending := self._server.how_it_ended():
                raise RunError(ending)
