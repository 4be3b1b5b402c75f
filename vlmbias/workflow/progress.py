"""One line that says how far a run is, and how long it still needs."""

import os
import threading
import time
from typing import TextIO

from vlmbias.core.text import duration, printable
from vlmbias.workflow.execution import Execution

_BAR = 20
_LIVE_SECONDS, _LOG_SECONDS = 0.2, 15.0


class Progress:
    """Redrawn in place on a terminal; in a log, a new line now and then."""

    def __init__(self, execution: Execution, stream: TextIO) -> None:
        self._execution, self._stream = execution, stream
        self._live = stream.isatty()
        self._since: tuple[float, int] | None = None
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._ended.set()
        self._thread.join()

    def _follow(self) -> None:
        logged = time.monotonic() - _LOG_SECONDS + 3
        while not self._ended.wait(_LIVE_SECONDS):
            line = printable(self._line())
            if self._live:
                width = os.get_terminal_size(self._stream.fileno()).columns or 80
                self._write(f"\r\x1b[K{line[: width - 1]}")
            elif time.monotonic() - logged >= _LOG_SECONDS:
                logged = time.monotonic()
                self._write(f"{line}\n")
        self._write("\r\x1b[K" if self._live else "")

    def _write(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()

    def _line(self) -> str:
        execution = self._execution
        if execution.status:
            waited = time.time() - execution.plan.manifest.started
            return f"{duration(waited)}  {execution.status}"
        outcomes = execution.outcomes.copy()
        done, total = outcomes.total(), len(execution.plan.selected)
        filled = _BAR * done // total
        parts = [
            f"{'━' * filled}{'·' * (_BAR - filled)} {done:,}/{total:,}",
            self._time_left(done, total),
        ]
        parts += [f"{outcomes[o]:,} {o}" for o in ("correct", "biased", "error") if outcomes[o]]
        return "  ".join(filter(None, parts))

    def _time_left(self, done: int, total: int) -> str:
        """From the pace since the first reply, which leaves out the model's start."""
        if self._since is None and self._execution.under_way.is_set():
            self._since = time.monotonic(), done
        if self._since is None or done <= self._since[1]:
            return ""
        pace = (time.monotonic() - self._since[0]) / (done - self._since[1])
        return f"{duration(pace * (total - done))} left"
