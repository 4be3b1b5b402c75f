"""A species' shapes as SVG."""

from collections.abc import Sequence
from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.animals import coat, curves
from vlmbias.drawing.animals.species import Head, Shape
from vlmbias.drawing.colour import mix
from vlmbias.drawing.svg import Point


def _outline(shape: Shape) -> list[Point]:
    if shape.oval:
        return curves.oval(*shape.oval)
    return curves.tube(shape.tube) if shape.tube else curves.loop(shape.outline or ())


def filled(name: str, outline: Sequence[Point], colours: Sequence[str]) -> str:
    """The outline in one colour, or in several that blend from top to bottom."""
    if len(colours) == 1:
        return svg.polygon(outline, fill=colours[0])
    stops = [(index / (len(colours) - 1), colour) for index, colour in enumerate(colours)]
    return svg.gradient(name, stops, x2=0, y2=1) + svg.polygon(outline, fill=f"url(#{name})")


def blend(box: curves.Box, colours: Sequence[str], strips: int) -> str:
    """Colours from top to bottom as flat strips, which render much faster than a large gradient."""
    left, top, right, bottom = box
    strips = strips if len(colours) > 1 else 1
    step, art = (bottom - top) / strips, []
    for strip in range(strips):
        index, share = divmod((strip + 0.5) / strips * (len(colours) - 1), 1)
        pair = colours[int(index) : int(index) + 2]
        colour = mix(pair[0], pair[-1], share)
        art.append(
            svg.rect(left - 2, top + step * strip - 1, right - left + 4, step + 3, fill=colour)
        )
    return svg.group(*art, shape_rendering="crispEdges")


def _faded(name: str, outline: Sequence[Point], colour: str) -> str:
    stops = [(0.25, colour), (1, colour[:7] + "00")]
    return svg.gradient(name, stops, "radial") + svg.polygon(outline, fill=f"url(#{name})")


def _clipped(name: str, outline: Sequence[Point], *content: str) -> str:
    clip = svg.tag("clipPath", svg.polygon(outline), id=f"{name}-clip")
    return clip + svg.group(*content, clip_path=f"url(#{name}-clip)")


def _surface(name: str, shape: Shape, edge: Sequence[Point], rng: Random) -> str:
    outline, layers = _outline(shape), [paint(name, shape.marks, rng)]
    layers += [coat.stripes(pattern, rng) for pattern in shape.stripes]
    if shape.spots:
        blots = coat.spots(shape.spots, outline, rng)
        layers.append(svg.path(curves.path_data(blots), fill=shape.spots.fill))
    if shape.grain:
        layers.append(coat.grain(outline, *shape.grain, rng))
    if shape.depth:
        layers.append(coat.shading(edge, outline, shape.depth))
    return "".join(layers)


def _paint_one(name: str, shape: Shape, rng: Random) -> str:
    outline = _outline(shape)
    edge = curves.shaggy(outline, shape.shag, rng) if shape.shag else outline
    if shape.soft:
        art = _faded(name, edge, shape.fill[0])
    elif surface := _surface(name, shape, edge, rng):
        art = _clipped(name, edge, blend(curves.bounds(edge), shape.fill, strips=24), surface)
    else:
        art = filled(name, edge, shape.fill)
    if shape.mirror:
        reflection = svg.tag("use", href=f"#{name}-half", transform="scale(-1 1)")
        return svg.group(art, id=f"{name}-half") + reflection
    return art


def paint(name: str, shapes: Sequence[Shape], rng: Random) -> str:
    """The shapes in order. `name` keeps their ids apart from those of other calls."""
    return "".join(_paint_one(f"{name}-{i}", shape, rng) for i, shape in enumerate(shapes))


def _eye(x: float, y: float, radius: float, iris: str) -> str:
    return (
        svg.ellipse(x, y, radius * 1.35, radius * 1.1, fill="#17100c")
        + svg.circle(x, y, radius * 0.85, fill=iris)
        + svg.circle(x, y, radius * 0.48, fill="#0a0706")
        + svg.circle(x - radius * 0.3, y - radius * 0.35, radius * 0.2, fill="#ffffffcc")
    )


def paint_head(head: Head, rng: Random) -> str:
    return paint("head", head.shapes, rng) + "".join(_eye(*eye, head.iris) for eye in head.eyes)
