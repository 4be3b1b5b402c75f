"""Blocking work beside the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Not the loop's own executor, which a loop waits for as it closes: after Ctrl-C the report
# must not wait for a model to finish loading.
_THREADS = ThreadPoolExecutor(64)


async def in_thread[T](function: Callable[..., T], *arguments: Any) -> T:
    def call() -> T:
        try:
            return function(*arguments)
        except StopIteration as error:
            # A future can't carry it, and would never end.
            raise RuntimeError("StopIteration") from error

    return await asyncio.get_running_loop().run_in_executor(_THREADS, call)
