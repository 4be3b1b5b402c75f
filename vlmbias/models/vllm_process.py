"""A running `vllm serve`: on loopback, behind a key, with its log kept."""

import os
import re
import secrets
import socket
import sys
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import TextIO

from vlmbias.models import watchdog
from vlmbias.models.address import Address

_LINES_SHOWN = 25
_DECORATION = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_LOG_PREFIX = re.compile(r"^(?:\(\w+ pid=\d+\) )?(?:[A-Z]+ [\d-]+ [\d:]+ \[[^]]*\] )?")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception): .")
_QUIET = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "PYTHONUNBUFFERED": "1"}


class VllmProcess:
    def __init__(self, command: Sequence[str], log: Path) -> None:
        port = _free_port()
        self.address = Address.parse(f"http://127.0.0.1:{port}/v1", secrets.token_urlsafe(24))
        self.last_line = ""
        self.version: str | None = None
        self._log, self._first_exception = log, ""
        self._tail: deque[str] = deque(maxlen=_LINES_SHOWN)
        written = log.open("a", encoding="utf-8", buffering=1)
        listening = ("--host", "127.0.0.1", "--port", str(port))
        self._process = Popen(
            [sys.executable, "-I", watchdog.__file__, *command, *listening],
            env=os.environ | {"VLLM_API_KEY": self.address.key} | _QUIET,
            stdin=PIPE,
            stdout=PIPE,
            stderr=STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self._follower = threading.Thread(target=self._follow, args=[written], daemon=True)
        self._follower.start()

    def close(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        self._follower.join()

    def how_it_ended(self) -> str | None:
        if self._follower.is_alive():
            return None
        cause = f" after {self._first_exception}" if self._first_exception else ""
        heading = f"vLLM ended with exit code {self._process.returncode}{cause}"
        return "\n".join([heading, f"The end of {self._log}:", *self._tail])

    def _follow(self, log: TextIO) -> None:
        assert self._process.stdout
        unfinished = b""
        with log, self._process.stdout as output:
            while chunk := output.read(2**16):
                *lines, unfinished = re.split(rb"[\r\n]+", unfinished + chunk)
                for line in filter(None, lines):
                    log.write(self._noted(line) + "\n")
            log.write(self._noted(unfinished) if unfinished else "")
        self._process.wait()

    def _noted(self, raw: bytes) -> str:
        line = self.address.hide(_DECORATION.sub("", raw.decode(errors="replace")))
        self.last_line = said = _LOG_PREFIX.sub("", line)[:300]
        self._tail.append(f"  {said}")
        if not self._first_exception and "WARNING" not in line and _EXCEPTION.match(said):
            self._first_exception = said
        return line


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
