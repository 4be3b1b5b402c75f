"""Prepares images on all cores, each once."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cached_property
from typing import Self

from vlmbias.core.case import Drawing, ImageSource
from vlmbias.core.errors import CaseError, UsageError
from vlmbias.core.image import SentImage
from vlmbias.sources.image_cache import cached, prepare

_MOST_WORKERS = 16


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


class ImagePool:
    def __init__(self) -> None:
        self._images: dict[tuple[str, str], Future[SentImage]] = {}
        self._started: list[Executor] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for executor in self._started:
            executor.shutdown(cancel_futures=True)

    def request(self, source: ImageSource) -> Future[SentImage]:
        key = (source.content, source.title)
        if key not in self._images:
            if image := cached(source):
                self._images[key] = Future()
                self._images[key].set_result(image)
            else:
                drawn = isinstance(source.origin, Drawing)
                executor = self._processes if drawn else self._threads
                self._images[key] = executor.submit(prepare, source)
        return self._images[key]

    def all(self, sources: Iterable[ImageSource]) -> list[SentImage]:
        """For work that can't start without every image."""
        try:
            return [image.result() for image in [self.request(source) for source in sources]]
        except CaseError as error:
            raise UsageError(str(error)) from None

    @cached_property
    def _threads(self) -> Executor:
        self._started.append(ThreadPoolExecutor(min(cores(), _MOST_WORKERS)))
        return self._started[-1]

    @cached_property
    def _processes(self) -> Executor:
        """The renderer holds the GIL, which Pillow doesn't."""
        context = multiprocessing.get_context("spawn")
        self._started.append(ProcessPoolExecutor(min(cores(), _MOST_WORKERS), context, _serve))
        return self._started[-1]


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
