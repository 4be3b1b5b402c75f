"""Where our files live, and how they are written so that no reader sees half of one."""

import os
import secrets
import time
from functools import cache
from importlib.resources import files
from pathlib import Path

import platformdirs

FIXTURES = Path(str(files("vlmbias_fixtures")))
_COARSEST_CLOCK_SECONDS = 2


def cache_dir() -> Path:
    return _cache_dir(os.environ.get("VLMBIAS_CACHE"))


@cache
def _cache_dir(chosen: str | None) -> Path:
    return Path(chosen or platformdirs.user_cache_dir("vlmbias")).absolute()


def stamp(path: Path) -> str | None:
    """Changes whenever the file does. None where it is missing, or too fresh to be sure of."""
    try:
        state = path.stat()
    except OSError:
        return None
    # Unlike the time of modification, the time of change can't be set back.
    if time.time() - max(state.st_ctime, state.st_mtime) < _COARSEST_CLOCK_SECONDS:
        return None
    return f"{path} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns} {state.st_ino}"


def write_atomically(path: Path, content: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def link_or_copy(original: Path, copy: Path) -> None:
    """For files named by their content: one that is already there is the same."""
    try:
        copy.hardlink_to(original)
    except FileExistsError:
        pass
    except OSError:
        write_atomically(copy, original.read_bytes())
