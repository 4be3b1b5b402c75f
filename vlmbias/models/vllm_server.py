"""A checkpoint, served by a vLLM that lives as long as the run."""

import asyncio
import os
import re
import secrets
import socket
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections import deque
from contextlib import suppress
from pathlib import Path

from vlmbias.core.base import digest
from vlmbias.core.errors import CaseError, PassingError, RunError
from vlmbias.core.options import ModelOptions
from vlmbias.core.reply import Reply, Request
from vlmbias.core.setup import Setup
from vlmbias.models import vllm_command, watchdog
from vlmbias.models.address import Address
from vlmbias.models.checkpoint import Checkpoint
from vlmbias.models.protocol import Status
from vlmbias.models.providers import ENDPOINT
from vlmbias.models.remote import RemoteModel

_LINES_SHOWN = 25
_VERSION_SECONDS = 120
_DECORATION = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LOG_PREFIX = re.compile(r"^(?:\(\w+ pid=\d+\) )?(?:[A-Z]+ [\d-]+ [\d:]+ \[[^]]*\] )?")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception): .")


class VllmModel(RemoteModel):
    def __init__(self, checkpoint: Checkpoint, setup: Setup, options: ModelOptions) -> None:
        self._program = vllm_command.program(options)
        greedy = setup.settings.temperature == 0
        self._arguments = vllm_command.serve_arguments(checkpoint, options, greedy=greedy)
        self._port = _free_port()
        address = Address.parse(f"http://127.0.0.1:{self._port}/v1", secrets.token_urlsafe(24))
        super().__init__(vllm_command.SERVED_NAME, ENDPOINT, address, setup, options)
        flags = vllm_command.users_flags(options)
        if (files := vllm_command.what_flags_load(flags)) is not None:
            switches = sorted(item for item in os.environ.items() if item[0].startswith("VLLM_"))
            self.identity = digest(files, repr((self._program, flags, switches)))
        self._server: Process | None = None
        self._tail: deque[str] = deque(maxlen=_LINES_SHOWN)
        self._first_exception = ""
        self._version: str | None = None

    async def start(self, status: Status, log: Path) -> None:
        await super().start(status, log)
        self._log, self._status = log, status
        status("starting vLLM")
        self._server = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", watchdog.__file__, *self._program, *self._arguments),
            *("--host", "127.0.0.1", "--port", str(self._port)),
            env=os.environ | {"VLLM_API_KEY": self.http.address.key} | _QUIET,
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            start_new_session=True,
        )
        self._ended = asyncio.create_task(self._follow_log(self._server))
        while not await self._is_ready():
            await self._raise_if_dead(0.25)
        self._status = lambda _: None
        with suppress(PassingError, CaseError, RunError):
            self._version = str((await self.http.get("/version"))["version"])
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
        if self._server and self._server.stdin:
            self._server.stdin.close()
            await self._ended

    async def version(self) -> str | None:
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
        if (await asyncio.wait([self._ended], timeout=patience))[0]:
            cause = f" after {self._first_exception}" if self._first_exception else ""
            heading = f"vLLM ended with exit code {self._ended.result()}{cause}"
            raise RunError("\n".join([heading, f"The end of {self._log}:", *self._tail]))

    async def _follow_log(self, server: Process) -> int:
        assert server.stdout
        unfinished = b""
        with self._log.open("a", encoding="utf-8", buffering=1) as log:
            while chunk := await server.stdout.read(2**16):
                *lines, unfinished = re.split(rb"[\r\n]+", unfinished + chunk)
                for line in filter(None, lines):
                    log.write(self._noted(line) + "\n")
            log.write(self._noted(unfinished) if unfinished else "")
        return await server.wait()

    def _noted(self, raw: bytes) -> str:
        line = self.http.address.hide(_DECORATION.sub("", raw.decode(errors="replace")))
        said = _LOG_PREFIX.sub("", line)[:300]
        self._tail.append(f"  {said}")
        self._status(f"starting vLLM: {said}")
        if not self._first_exception and "WARNING" not in line and _EXCEPTION.match(said):
            self._first_exception = said
        return line


_QUIET = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "PYTHONUNBUFFERED": "1"}


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
