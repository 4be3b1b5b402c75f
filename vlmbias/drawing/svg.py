"""SVG as strings. Numbers are rounded, so that no machine's last digit reaches a pixel."""

from collections.abc import Iterable
from html import escape

Point = tuple[float, float]
Value = str | float

SANS = "DejaVu Sans"
XIANGQI = "Noto Serif CJK TC"


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:g}"


def coordinates(points: Iterable[Point]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in points)


def tag(name: str, /, *children: str, **attributes: Value) -> str:
    """Any element. An underscore in an attribute's name becomes a hyphen."""
    written = "".join(
        f' {key.replace("_", "-")}="{value if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def group(*children: str, **style: Value) -> str:
    return tag("g", *children, **style)


def rect(x: float, y: float, width: float, height: float, **style: Value) -> str:
    return tag("rect", x=x, y=y, width=width, height=height, **style)


def circle(x: float, y: float, radius: float, **style: Value) -> str:
    return tag("circle", cx=x, cy=y, r=radius, **style)


def ellipse(x: float, y: float, rx: float, ry: float, **style: Value) -> str:
    return tag("ellipse", cx=x, cy=y, rx=rx, ry=ry, **style)


def line(start: Point, end: Point, **style: Value) -> str:
    return tag("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **style)


def polygon(points: Iterable[Point], **style: Value) -> str:
    return tag("polygon", points=coordinates(points), **style)


def path(outline: str, **style: Value) -> str:
    return tag("path", d=outline, **style)


def text(x: float, y: float, words: str, size: float, font: str = SANS, **style: Value) -> str:
    """Bold text centred on (x, y)."""
    return tag(
        "text",
        escape(words),
        x=x,
        y=y + 0.36 * size,
        font_size=size,
        font_family=font,
        font_weight="bold",
        text_anchor="middle",
        **style,
    )


def gradient(
    name: str, stops: Iterable[tuple[float, str]], kind: str = "linear", **geometry: Value
) -> str:
    """A definition to fill with as `url(#name)`. A stop's colour may be #rrggbbaa."""
    written = (tag("stop", offset=offset, stop_color=colour) for offset, colour in stops)
    return tag(f"{kind}Gradient", *written, id=name, **geometry)
