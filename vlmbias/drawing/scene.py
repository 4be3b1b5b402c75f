"""A picture as layers, in which each counted element is an object with a position."""

from collections.abc import Sequence
from dataclasses import dataclass

from vlmbias.drawing import svg

WIDTH = 1000


@dataclass(frozen=True)
class Element:
    """One counted or compared thing. (x, y) lies on it, in the scene's own coordinates."""

    svg: str
    x: float
    y: float


@dataclass(frozen=True)
class Guide:
    """Not counted, but kept without the background, because the question refers to it."""

    svg: str


Layer = str | Element | Guide


@dataclass(frozen=True)
class Scene:
    """Layers in painting order, on a canvas WIDTH wide. A plain string is background."""

    height: float
    layers: Sequence[Layer]
    defs: str = ""
    bare_ground: str = "#ffffff"
    """What the elements stand on when the background is gone; all must show against it."""
    holds: bool | None = None
    """For a yes-or-no question: its truth, worked out from the elements' geometry."""

    @property
    def elements(self) -> list[Element]:
        return [layer for layer in self.layers if isinstance(layer, Element)]

    def markup(self, *, bare: bool = False) -> str:
        painted = (
            layer if isinstance(layer, str) else layer.svg
            for layer in self.layers
            if not (bare and isinstance(layer, str))
        )
        return svg.tag(
            "svg",
            svg.tag("defs", self.defs),
            *painted,
            xmlns="http://www.w3.org/2000/svg",
            width=WIDTH,
            height=self.height,
        )
