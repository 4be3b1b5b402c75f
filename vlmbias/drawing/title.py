"""A subject's name, set above its picture."""

from functools import cache

from PIL import Image, ImageFont

from vlmbias.drawing import svg
from vlmbias.drawing.render import TITLE_FONT, render
from vlmbias.drawing.scene import WIDTH, Scene

_HEIGHT = 110
_LARGEST_TYPE = 62


def title_height(width: int) -> int:
    return max(1, round(width * _HEIGHT / WIDTH))


def with_title(picture: Image.Image, title: str) -> Image.Image:
    # Sized by its letters' number and not measured, so that every machine sets it alike.
    size = min(_LARGEST_TYPE, 1.25 * WIDTH / len(title))
    words = svg.text(WIDTH / 2, _HEIGHT / 2, title, size, fill="#111111")
    above = title_height(picture.width)
    titled = Image.new("RGB", (picture.width, above + picture.height), "white")
    titled.paste(render(Scene(_HEIGHT, [words]), picture.width))
    titled.paste(picture, (0, above))
    return titled


@cache
def has_glyph(letter: str) -> bool:
    font = ImageFont.truetype(TITLE_FONT, 16)
    return bytes(font.getmask(letter)) != bytes(font.getmask("\U0010fffd"))
