"""The images that a report keeps beside itself, each once."""

import re
from collections.abc import Sequence
from pathlib import Path

from vlmbias.core.files import link_or_copy
from vlmbias.core.image import images_dir

FOLDER = "images"
_OURS = re.compile(r"[0-9a-f]{24}(?:\.thumb)?\.(?:png|jpeg)")


class ImageShelf:
    def __init__(self, folder: Path, others: Sequence[Path], *, closed: bool) -> None:
        self._folder, self._closed = folder / FOLDER, closed
        self._sources = [images_dir(), *(other / FOLDER for other in others)]
        self._there = {path.name for path in self._folder.glob("*")}
        self._kept: dict[str, bool] = {}

    def keep(self, name: str) -> str | None:
        """Its name, if the image could be had."""
        if name not in self._kept:
            self._kept[name] = not self._closed and (name in self._there or self._fetch(name))
        return name if self._kept[name] else None

    def drop_the_rest(self) -> None:
        """An earlier report's pictures must not ride along in this one's artifact."""
        for name in self._there:
            if _OURS.fullmatch(name) and not self._kept.get(name):
                (self._folder / name).unlink()

    def _fetch(self, name: str) -> bool:
        for source in self._sources:
            if (source / name).is_file():
                self._folder.mkdir(parents=True, exist_ok=True)
                link_or_copy(source / name, self._folder / name)
                return True
        return False
