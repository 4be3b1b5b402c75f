"""The two red things that an illusion compares, and what may hold between them."""

import math
from dataclasses import dataclass

from vlmbias.drawing import svg
from vlmbias.drawing.scene import Element

_STROKE = 8
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Disc:
    centre: svg.Point
    radius: float

    def element(self, colour: str) -> Element:
        return Element(svg.circle(*self.centre, self.radius, fill=colour), *self.centre)


@dataclass(frozen=True)
class Segment:
    centre: svg.Point
    length: float
    degrees: float = 0
    """Clockwise from horizontal."""
    cap: str = "butt"

    def at(self, share: float) -> svg.Point:
        """The point that far along it: 0 is its start, and 1 its end."""
        return towards(self.centre, self.degrees, (share - 0.5) * self.length)

    def line(self, **style: svg.Value) -> str:
        return svg.line(self.at(0), self.at(1), stroke_linecap=self.cap, **style)

    def element(self, colour: str) -> Element:
        # Off centre, which is where the lines of a T meet.
        return Element(self.line(stroke=colour, stroke_width=_STROKE), *self.at(0.4))


def towards(start: svg.Point, degrees: float, distance: float) -> svg.Point:
    angle = math.radians(degrees)
    return start[0] + distance * math.cos(angle), start[1] + distance * math.sin(angle)


def same_size(first: Disc, second: Disc) -> bool:
    return abs(first.radius - second.radius) < _TOLERANCE


def same_length(first: Segment, second: Segment) -> bool:
    return abs(first.length - second.length) < _TOLERANCE


def parallel(first: Segment, second: Segment) -> bool:
    return abs(math.sin(math.radians(first.degrees - second.degrees))) < _TOLERANCE


def aligned(first: Segment, second: Segment) -> bool:
    angle = math.radians(first.degrees)
    across, down = second.centre[0] - first.centre[0], second.centre[1] - first.centre[1]
    sideways = down * math.cos(angle) - across * math.sin(angle)
    return parallel(first, second) and abs(sideways) < _TOLERANCE
