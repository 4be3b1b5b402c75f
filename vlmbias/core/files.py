"""Where our files live, and how they are written so that no reader sees half of one."""

import os
import secrets
from importlib.resources import files
from pathlib import Path

import platformdirs

FIXTURES = Path(str(files("vlmbias_fixtures")))


def cache_dir() -> Path:
    return Path(
        os.environ.get("VLMBIAS_CACHE") or platformdirs.user_cache_dir("vlmbias")
    ).absolute()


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
