"""Each image file's hash and size. They are remembered for as long as the file is untouched."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from vlmbias import __version__
from vlmbias.core.base import digest
from vlmbias.core.case import ImageSource
from vlmbias.core.errors import CaseError
from vlmbias.core.files import cache_dir, stamp, write_atomically
from vlmbias.sources.image_files import read_image_file, upright_size
from vlmbias.sources.image_pool import cores


class ImageFile(NamedTuple):
    source: ImageSource
    size: tuple[int, int]


def inspect_images(listing: Path, names: Sequence[str]) -> dict[str, ImageFile | str]:
    """For each name, from the listing's folder: the file, or what is wrong with it."""
    folder = listing.absolute().parent
    memory = cache_dir() / "inspected" / digest(str(listing.absolute()), __version__)
    known: dict[str | None, Any] = {}
    with suppress(OSError, ValueError):
        known = orjson.loads(memory.read_bytes())
    paths = {name: folder / name for name in names}
    stamps = {name: stamp(path) for name, path in paths.items()}
    found: dict[str, Any] = {name: known.get(stamps[name]) for name in names}
    if new := [name for name in names if found[name] is None]:
        with ThreadPoolExecutor(min(cores(), 8)) as pool:
            found |= zip(new, pool.map(_inspect, (paths[name] for name in new)), strict=True)
        sound = {stamps[n]: f for n, f in found.items() if stamps[n] and not isinstance(f, str)}
        write_atomically(memory, orjson.dumps(sound))
    return {name: _file(paths[name], facts) for name, facts in found.items()}


def _inspect(path: Path) -> tuple[str, int, int] | str:
    try:
        content = read_image_file(path)
        return digest(content), *upright_size(content)
    except CaseError as problem:
        return str(problem)


def _file(path: Path, facts: tuple[str, int, int] | str) -> ImageFile | str:
    if isinstance(facts, str):
        return facts
    content, width, height = facts
    return ImageFile(ImageSource(origin=path, content=content), (width, height))
