"""An image as it is sent, kept in the cache under the hash of its pixels."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from vlmbias.core.base import Frozen
from vlmbias.core.files import cache_dir


class SentImage(Frozen):
    # The pattern matters: this becomes a file's name, and is read from files that users share.
    pixels: str = Field(pattern=r"^[0-9a-f]+$")
    encoding: Literal["png", "jpeg"]
    width: int
    height: int

    @property
    def name(self) -> str:
        return f"{self.pixels}.{self.encoding}"

    @property
    def thumbnail_name(self) -> str:
        return f"{self.pixels}.thumb.jpeg"

    @property
    def path(self) -> Path:
        return images_dir() / self.name

    @property
    def media_type(self) -> str:
        return f"image/{self.encoding}"


def images_dir() -> Path:
    return cache_dir() / "images"
