"""Scenes to pixels, with our own fonts and never the system's."""

import io

import resvg_py
from PIL import Image

from vlmbias.core.files import FIXTURES
from vlmbias.drawing.scene import Scene

TITLE_FONT = FIXTURES / "fonts" / "DejaVuSans-Bold.ttf"
_FONTS = [str(TITLE_FONT), str(FIXTURES / "fonts" / "NotoSerifCJKtc-Bold-xiangqi.otf")]


def render_png(scene: Scene, width: int, *, bare: bool = False) -> bytes:
    return _png(scene.markup(bare=bare), width, scene.bare_ground if bare else "#ffffff")


def render(scene: Scene, width: int, *, bare: bool = False) -> Image.Image:
    return Image.open(io.BytesIO(render_png(scene, width, bare=bare))).convert("RGB")


def render_clear(scene: Scene, width: int) -> Image.Image:
    """Transparent wherever nothing is painted."""
    return Image.open(io.BytesIO(_png(scene.markup(), width, None))).convert("RGBA")


def _png(markup: str, width: int, ground: str | None) -> bytes:
    return resvg_py.svg_to_bytes(
        markup, width=width, background=ground, skip_system_fonts=True, font_files=_FONTS
    )
