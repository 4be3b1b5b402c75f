"""The face that each make gives a car, in the car's own units: x = 0 is its middle."""

from collections.abc import Callable
from dataclasses import dataclass

from vlmbias.drawing import svg
from vlmbias.drawing.logos import badges
from vlmbias.drawing.logos.shapes import rounded, symmetric


@dataclass(frozen=True)
class Fascia:
    grille: str
    slats: str
    badge: Callable[[int], badges.Badge]
    badge_y: float
    lamp: str
    """The one on the right of the picture, like `running_light`, `lens` and `intake`."""
    running_light: str
    lens: svg.Point
    intake: str


def _mesh(*directions: svg.Point, step: int) -> str:
    return " ".join(
        f"M{x - dx},{-220 - dy} l{2 * dx},{2 * dy}"
        for dx, dy in directions
        for x in range(-13 * step, 13 * step + 1, step)
    )


AUDI = Fascia(
    grille=symmetric((172, -304, 22), (216, -246, 16), (168, -122, 24)),
    slats=_mesh((150, 100), (-150, 100), step=30),
    badge=badges.rings,
    badge_y=-238,
    lamp=rounded((208, -300, 6), (372, -320, 18), (378, -266, 16), (296, -252, 9), (240, -256, 9)),
    running_light="M232,-293 L360,-308 L364,-276",
    lens=(296, -276),
    intake=rounded((252, -178, 14), (368, -206, 14), (366, -90, 18), (212, -90, 10)),
)

MERCEDES = Fascia(
    grille=symmetric((0, -322, 150), (190, -312, 46), (222, -212, 40), (170, -136, 50)),
    slats=" ".join(f"M-230,{y} Q0,{y + 8} 230,{y}" for y in range(-296, -140, 22)),
    badge=badges.star,
    badge_y=-228,
    lamp=rounded((222, -298, 20), (362, -334, 30), (386, -266, 44), (246, -244, 22)),
    running_light="M252,-260 L244,-290 Q300,-306 356,-318",
    lens=(312, -280),
    intake=rounded((250, -170, 36), (374, -200, 26), (362, -84, 34), (204, -86, 18)),
)

MASERATI = Fascia(
    grille=symmetric((0, -322, 130), (176, -312, 70), (236, -222, 50), (160, -124, 70)),
    slats=" ".join(f"M{x},-325 Q{x * 0.86:.0f},-220 {x},-120" for x in range(-230, 231, 20)),
    badge=badges.trident,
    badge_y=-216,
    lamp=rounded(
        (226, -284, 8), (300, -316, 50), (372, -330, 14), (378, -276, 34), (250, -260, 14)
    ),
    running_light="M252,-274 Q320,-276 356,-286 L362,-314",
    lens=(320, -297),
    intake=rounded((268, -180, 30), (372, -196, 20), (356, -88, 34), (196, -88, 10)),
)
