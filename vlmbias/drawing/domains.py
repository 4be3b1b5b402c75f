"""The built-in domains. Each is a module here with a VERSION and `pictures(seed)`."""

from functools import cache
from importlib import import_module

from vlmbias.drawing.picture import Picture

DOMAINS = ("animals", "logos", "flags", "pieces", "boards", "illusions", "grids")
WIDTHS = (384, 768, 1152)


def version(domain: str) -> int:
    return int(import_module(f"vlmbias.drawing.{domain}").VERSION)


@cache
def pictures(domain: str, seed: int) -> dict[str, Picture]:
    drawn: list[Picture] = import_module(f"vlmbias.drawing.{domain}").pictures(seed)
    return {picture.name: picture for picture in drawn}
