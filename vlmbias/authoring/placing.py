"""A drawn mark, set on a photograph in perspective. Its truth is right by construction."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
from PIL import Image, ImageColor, ImageDraw
from pydantic import field_validator, model_validator

from vlmbias.authoring.subjects import Subject
from vlmbias.core.base import Frozen
from vlmbias.core.case import Points
from vlmbias.drawing.logos import BRANDS
from vlmbias.drawing.logos.alone import MARKS
from vlmbias.drawing.render import render_clear
from vlmbias.drawing.scene import WIDTH

_SHARPNESS, _MARGIN = 2, 36
# Of the photograph's width: at 384 px a smaller mark's parts would run together.
_SHORTEST_EDGE = 0.03


class Mark(Frozen):
    brand: str
    count: int
    colour: str = "#ffffff"
    plate: str | None = None
    """The colour of a backing that hides what the photograph has there."""

    @field_validator("colour", "plate")
    @classmethod
    def _as_hex(cls, colour: str | None) -> str | None:
        return colour and "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(colour))

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if self.brand not in MARKS:
            raise ValueError(f"the marks are {', '.join(MARKS)}")
        counts = [count for count in MARKS[self.brand][1] if count != BRANDS[self.brand].familiar]
        if self.count not in counts:
            raise ValueError(f"{self.brand} takes a --count of {', '.join(map(str, counts))}")
        return self

    @property
    def subject(self) -> Subject:
        brand = BRANDS[self.brand]
        return Subject(
            name=brand.name,
            feature=brand.things,
            familiar=brand.familiar,
            change=self.count - brand.familiar,
            where="in the logo in this picture",
        )

    def first_corners(self, size: tuple[int, int]) -> Points:
        layer, _ = _layers(self)[self.count]
        scale = 0.2 * min(size[0] / layer.width, size[1] / layer.height)
        unit = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        across, down = layer.width * scale, layer.height * scale
        return tuple((size[0] / 2 + x * across, size[1] / 2 + y * down) for x, y in unit)

    def set_on(self, photo: Image.Image, corners: Points, count: int) -> tuple[Image.Image, Points]:
        """The picture, and where its counted parts are."""
        layer, parts = _layers(self)[count]
        # The transform samples without averaging, so a large layer would come out jagged.
        span = np.ptp(np.array(corners), axis=0)
        shrink = max(1, int(min(layer.width / span[0], layer.height / span[1])))
        small = layer.convert("RGBa").reduce(shrink)
        frame = np.array([(0, 0), (layer.width, 0), layer.size, (0, layer.height)]) / shrink
        onto_layer = _homography(np.array(corners), frame)
        how = (Image.Transform.PERSPECTIVE, onto_layer.ravel()[:8], Image.Resampling.BICUBIC)
        warped = small.transform(photo.size, *how).convert("RGBA")
        placed = np.linalg.inv(onto_layer) @ np.c_[np.array(parts) / shrink, np.ones(len(parts))].T
        points = tuple((float(x), float(y)) for x, y in (placed[:2] / placed[2]).T)
        return Image.alpha_composite(photo.convert("RGBA"), warped).convert("RGB"), points


def fault_in_corners(corners: Points, width: int) -> str | None:
    if len(corners) != 4:
        return "A mark needs four corners."
    edges = np.roll(corners, -1, axis=0) - corners
    following = np.roll(edges, -1, axis=0)
    turns = edges[:, 0] * following[:, 1] - edges[:, 1] * following[:, 0]
    if (turns <= 0).any():
        return "The corners must not cross or fold inwards."
    if (turns / np.hypot(*edges.T) < _SHORTEST_EDGE * width).any():
        return "The mark is too small or too thin to be counted."
    return None


@lru_cache(maxsize=16)
def _layers(mark: Mark) -> dict[int, tuple[Image.Image, Points]]:
    """Changed and unchanged, cut to one frame, so that the same corners suit both."""
    scenes = {n: MARKS[mark.brand][0](n, mark.colour) for n in (mark.count, mark.subject.familiar)}
    images = {count: render_clear(scene, WIDTH * _SHARPNESS) for count, scene in scenes.items()}
    left, top, right, bottom = Image.alpha_composite(*images.values()).getbbox() or (0, 0, 1, 1)
    left, top = left - _MARGIN, top - _MARGIN
    layers = {}
    for count, scene in scenes.items():
        layer = images[count].crop((left, top, right + _MARGIN, bottom + _MARGIN))
        if mark.plate:
            layer = Image.alpha_composite(_plate(layer.size, mark.plate), layer)
        parts = tuple((e.x * _SHARPNESS - left, e.y * _SHARPNESS - top) for e in scene.elements)
        layers[count] = layer, parts
    return layers


def _plate(size: tuple[int, int], colour: str) -> Image.Image:
    # Short of the layer's own edge, which the transform would leave jagged.
    plate, inset = Image.new("RGBA", size), _MARGIN / 3
    box = (inset, inset, size[0] - inset, size[1] - inset)
    ImageDraw.Draw(plate).rounded_rectangle(box, _MARGIN, colour)
    return plate


def _homography(origin: Any, target: Any) -> Any:
    rows = []
    for (x, y), (u, v) in zip(origin, target, strict=True):
        rows += [(x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y)]
    return np.append(np.linalg.solve(np.array(rows), target.ravel()), 1).reshape(3, 3)
