"""How many requests go out at once, and when a failed one is tried again."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable

from vlmbias.core.errors import CaseError, PassingError, RunError
from vlmbias.core.options import ClientOptions

_FIRST_LIMIT = 32
# Up to here the limit grows even while replies slow down, for batching servers gain from a queue.
_QUEUED_LIMIT = 96
_HIGHEST_LIMIT = 1024
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 30.0
_LONGEST_ASKED_WAIT = 900.0


class Pacer:
    def __init__(self, options: ClientOptions, suited: int | None = None) -> None:
        self._options = options
        self._most = options.concurrency or suited
        self.limit = float(self._most or _FIRST_LIMIT)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._growth = 1.0
        self._quickest = float("inf")
        self._last_cut = self._last_success = self._paused_until = 0.0

    async def call[T](
        self, send: Callable[[], Awaitable[T]], admitted: Callable[[], None] | None = None
    ) -> tuple[T, float]:
        """The reply and its seconds. New work passes `admitted`, and queues behind all other."""
        first_try = time.monotonic()
        for retry in range(self._options.retries + 1):
            await self._enter(urgent=admitted is None or retry > 0)
            try:
                if admitted and not retry:
                    admitted()
                while (pause := self._paused_until - time.monotonic()) > 0:
                    await asyncio.sleep(pause)
                started = time.monotonic()
                first_try = first_try if retry else started
                return await send(), self._succeeded(started)
            except PassingError as error:
                failure = error
                self._failed(error, started)
            finally:
                self._leave()
            if retry < self._options.retries:
                await asyncio.sleep(_backoff(retry, failure.wait))
        tries = f"{failure}, after {retry + 1} tries" if retry else str(failure)
        if failure.dead and retry >= 2 and self._last_success < first_try:
            raise RunError(f"the server has stopped answering ({tries}). When it's back, --resume")
        raise CaseError(tries)

    async def _enter(self, *, urgent: bool) -> None:
        turn = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if urgent else self._waiting.append)(turn)
        self._admit()
        await turn

    def _leave(self) -> None:
        self._in_flight -= 1
        # Later, so that the questions which this reply releases get the place before a new image.
        asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        while self._waiting and self._in_flight < int(self.limit):
            if not (turn := self._waiting.popleft()).done():
                self._in_flight += 1
                turn.set_result(None)

    def _succeeded(self, started: float) -> float:
        self._last_success = time.monotonic()
        seconds = self._last_success - started
        self._quickest = min(self._quickest, seconds)
        queueing = seconds > 1.25 * self._quickest
        ceiling = self._most or (_QUEUED_LIMIT if queueing else _HIGHEST_LIMIT)
        if seconds > self._options.request_timeout / 2 and queueing and not self._most:
            self.limit = max(1.0, self.limit - 1)
        elif self._waiting and self.limit < ceiling:
            roomy = self._most or not queueing or seconds < self._options.request_timeout / 8
            self.limit = min(ceiling, self.limit + self._growth * bool(roomy))
        return seconds

    def _failed(self, error: PassingError, started: float) -> None:
        now = time.monotonic()
        if error.wait and error.wait > _LONGEST_ASKED_WAIT:
            raise RunError(
                f"the server asks for a pause of {error.wait:.0f} s ({error}). --resume then"
            )
        if not error.busy:
            return
        # Requests sent before the last cut say nothing of the limit since.
        if started >= self._last_cut:
            self.limit = max(1.0, min(self.limit, self._in_flight) * 0.6)
            self._last_cut, self._growth = now, 0.2
            self._paused_until = max(self._paused_until, now + (error.wait or 0))


def _backoff(retry: int, asked: float | None) -> float:
    if asked is not None and (asked or not retry):
        return asked * random.uniform(1, 1.2)
    return min(_LONGEST_WAIT, _FIRST_WAIT * 2.0**retry) * random.uniform(0.5, 1)
