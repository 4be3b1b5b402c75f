"""One writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from vlmbias.core.errors import UsageError


@contextmanager
def only_writer(lock_file: Path) -> Iterator[None]:
    lock, folder = FileLock(lock_file, thread_local=False), lock_file.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise UsageError(f"another run is writing to {folder}") from None
    except OSError as error:
        raise UsageError(f"{folder} can't be written: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
