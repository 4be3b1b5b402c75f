"""Makes the image that is sent, and its thumbnail, once, and keeps both in the cache."""

import io
from pathlib import Path

from PIL import Image

from vlmbias.core.base import digest
from vlmbias.core.case import Drawing, ImageSource
from vlmbias.core.errors import CaseError
from vlmbias.core.files import cache_dir, write_atomically
from vlmbias.core.image import SentImage, images_dir
from vlmbias.sources.image_files import decode, read_image_file

_THUMBNAIL_SIDE = 320


def cached(source: ImageSource) -> SentImage | None:
    try:
        size, _, fields = _pointer(source).read_bytes().partition(b" ")
        image = SentImage.model_validate_json(fields)
        intact = image.path.stat().st_size == int(size)
    except OSError, ValueError:
        return None
    return image if intact and (images_dir() / image.thumbnail_name).exists() else None


def prepare(source: ImageSource) -> SentImage:
    try:
        content = _content(source)
        pixels, encoding = decode(content)
    except CaseError as problem:
        raise CaseError(f"the image {source.origin} {problem}") from None
    if source.title:
        from vlmbias.drawing.title import with_title

        pixels, encoding = with_title(pixels, source.title), None
    image = keep(pixels, content, encoding) if encoding else keep(pixels)
    # Written last: an interrupted run leaves no pointer to files that aren't whole.
    write_atomically(_pointer(source), f"{image.path.stat().st_size} {image.model_dump_json()}")
    return image


def keep(pixels: Image.Image, content: bytes | None = None, encoding: str = "PNG") -> SentImage:
    """`content` is the pixels' own file, where they have one."""
    image = SentImage(
        pixels=digest(str(pixels.size), pixels.tobytes()),
        encoding="png" if encoding == "PNG" else "jpeg",
        width=pixels.width,
        height=pixels.height,
    )
    write_atomically(image.path, content or encoded(pixels))
    pixels.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), Image.Resampling.BILINEAR, 1.0)
    write_atomically(images_dir() / image.thumbnail_name, encoded(pixels, "JPEG", quality=85))
    return image


def _content(source: ImageSource) -> bytes:
    origin = source.origin
    if isinstance(origin, Drawing):
        from vlmbias.drawing import domains, render

        scene = domains.pictures(origin.domain, origin.seed)[origin.name].draw()
        return render.render_png(scene, origin.width, bare=origin.bare)
    content = read_image_file(origin)
    if digest(content) != source.content:
        raise CaseError("changed after the run had read its cases")
    return content


def encoded(pixels: Image.Image, encoding: str = "PNG", **options: int) -> bytes:
    # A turned photograph must not take its EXIF along, or it would be turned again.
    pixels.info.clear()
    buffer = io.BytesIO()
    pixels.save(buffer, encoding, compress_level=2, **options)
    return buffer.getvalue()


def _pointer(source: ImageSource) -> Path:
    return cache_dir() / "prepared" / digest(source.content, source.title)
