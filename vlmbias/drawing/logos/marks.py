"""The shoes' logos, in the shoe's own units: the toe is on the left and the ground at y = 0."""

from vlmbias.drawing import svg
from vlmbias.drawing.logos.shapes import Placement
from vlmbias.drawing.scene import Element

_CURVE = (
    "M52,-106 C16,-70 -12,-26 10,-5 C28,10 70,1 112,-15 L420,-136 L114,-55 C40,-36 20,-58 52,-106"
)


def stripes(count: int, colour: str) -> list[Element]:
    """Parallel bands from the laces back to the sole."""
    pitch = min(70, 265 / count)
    starts = (-22 + pitch * (index - count / 2) for index in range(count))
    return [_stripe(start, 0.58 * pitch, colour) for start in starts]


def _stripe(start: float, width: float, colour: str) -> Element:
    def top(x: float) -> svg.Point:
        return x, -248 - 0.52 * x

    def foot(x: float) -> svg.Point:
        return x + 0.5 * (-92 - top(x)[1]), -92

    end, middle = start + width, start + width / 2
    band = svg.polygon([top(start), top(end), foot(end), foot(start)], fill=colour)
    x, y = ((a + b) / 2 for a, b in zip(top(middle), foot(middle), strict=True))
    return Element(band, x, y)


def curves(count: int, colour: str) -> list[Element]:
    """Hooked curves that taper toward the heel, each in the hollow of the one below."""
    scale = 1.12 / (1 + 0.32 * (count - 1))
    curve = [Element(svg.path(_CURVE, fill=colour), 60, -24)]
    places = (
        Placement(-104 + 84 * scale * index, -104 - 78 * scale * index, scale)
        for index in range(count)
    )
    return [placed for place in places for placed in place.elements(curve)]
