"""Image files as people have them, checked, and turned into upright opaque RGB."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from vlmbias.core.errors import CaseError

MAX_IMAGE_BYTES = 64 * 2**20
MAX_PIXELS = 64_000_000
_FORMATS = ("PNG", "JPEG", "WEBP")
_TOO_MANY_PIXELS = f"has more than the limit of {MAX_PIXELS // 10**6} megapixels"

# Ours is the lower limit, and refuses where Pillow's only warns.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read_image_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise CaseError("isn't there")
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise CaseError(f"is larger than the limit of {MAX_IMAGE_BYTES // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise CaseError(f"can't be read: {error.strerror}") from None


def upright_size(content: bytes) -> tuple[int, int]:
    """Also finds a file that is damaged or cut off, at a fraction of the cost of decoding it."""
    with _opened(content) as image:
        width, height = image.size
        turned = _orientation(image) > 4
        if image.format == "PNG":
            image.verify()
        else:
            image.draft("L", (1, 1))
            image.load()
    return (height, width) if turned else (width, height)


def decode(content: bytes) -> tuple[Image.Image, str | None]:
    """The pixels, and the file's encoding if every server would see those same pixels in it."""
    with _opened(content) as image:
        image.load()
        as_it_is = image.format in ("PNG", "JPEG") and not getattr(image, "is_animated", False)
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return _on_white(ImageOps.exif_transpose(image)), None
        if as_it_is and image.mode in ("RGB", "RGBA") and not _see_through(image):
            return (image if image.mode == "RGB" else image.convert("RGB")), str(image.format)
        return _on_white(image), None


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise CaseError(_TOO_MANY_PIXELS)
        yield image
    except UnidentifiedImageError:
        raise CaseError("isn't a PNG, JPEG or WebP image") from None
    except Image.DecompressionBombError:
        raise CaseError(_TOO_MANY_PIXELS) from None
    except (OSError, SyntaxError, ValueError, IndexError) as error:
        raise CaseError(f"is damaged or cut off ({error})") from None


def _orientation(image: Image.Image) -> int:
    # Asked for EXIF that its header doesn't have, a PNG decodes itself whole.
    if image.format == "PNG" and "exif" not in image.info:
        return 1
    exif = Image.Exif()
    exif.load(image.info.get("exif", b""))
    orientation = exif.get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) and orientation <= 8 else 1


def _see_through(image: Image.Image) -> bool:
    if image.mode == "RGBA":
        return image.getchannel("A").getextrema() != (255, 255)
    return image.has_transparency_data


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey at 255, and leave nearly all of it white.
        image = image.convert("I").point(lambda value: value / 257 + 0.5).convert("L")
    if not image.has_transparency_data:
        return image.convert("RGB")
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
