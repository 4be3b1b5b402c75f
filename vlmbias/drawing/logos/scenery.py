"""Where a car or a shoe stands."""

from random import Random

from vlmbias.drawing import svg
from vlmbias.drawing.colour import mix, vary
from vlmbias.drawing.logos.shapes import HEIGHT, darker, lighter, rounded
from vlmbias.drawing.scene import WIDTH

_SKIES = (("#5b9bd8", "#d5e4ee"), ("#6f86b8", "#f0cfa6"), ("#93a3b3", "#dfe2e4"))
_LANDS = ("#5f8447", "#7d8c4a", "#a8905e")
_WALLS = ("#c9ced6", "#d6c7b0", "#a9c4cf", "#b8c8b0", "#d4b5ac")


def road(rng: Random) -> str:
    horizon = rng.uniform(300, 360)
    land = vary(rng.choice(_LANDS), rng)
    end = rng.uniform(430, 570)
    asphalt = vary("#7b7d82", rng, 3)

    def lane(left: float, right: float, fill: str) -> str:
        far = [(end + 0.2 * (x - WIDTH / 2), horizon) for x in (left, right)]
        return svg.polygon([*far, (right, HEIGHT), (left, HEIGHT)], fill=fill)

    return svg.group(
        _outdoors(rng, horizon, land),
        lane(-900, 1900, asphalt),
        *(lane(x, x + 45, "#dcdcd6") for x in (-760, 1715)),
    )


def floor(rng: Random) -> str:
    return rng.choice((_studio, _gym, _track))(rng, rng.uniform(400, 460))


def _fade(top: float, bottom: float, upper: str, lower: str) -> str:
    """Thin flat bands: over this much of the picture a gradient is far slower to render."""
    bands = 40
    step = (bottom - top) / bands
    return svg.group(
        *(
            svg.rect(0, top + band * step, WIDTH, step + 4, fill=mix(upper, lower, band / bands))
            for band in range(bands)
        ),
        shape_rendering="crispEdges",
    )


def _outdoors(rng: Random, horizon: float, land: str) -> str:
    zenith, haze = (vary(colour, rng, 5) for colour in rng.choice(_SKIES))
    near = rng.choice((_trees, _towers, _hills))
    return svg.group(
        _fade(0, horizon, zenith, haze),
        _hills(rng, horizon, mix(zenith, haze, 0.45), 210),
        near(rng, horizon, mix(darker(land, 0.25), zenith, 0.25), 130),
        svg.rect(0, horizon, WIDTH, HEIGHT, fill=land),
    )


def _hills(rng: Random, horizon: float, colour: str, height: float) -> str:
    peaks = ((x, horizon - height * rng.uniform(0.2, 1), 80) for x in range(-100, 1101, 150))
    return svg.path(rounded((-100, horizon + 2, 1), *peaks, (1100, horizon + 2, 1)), fill=colour)


def _trees(rng: Random, horizon: float, colour: str, height: float) -> str:
    crowns = (
        svg.ellipse(x, horizon - 15, 45, height * rng.uniform(0.4, 1), fill=vary(colour, rng, 5))
        for x in range(0, WIDTH + 1, 55)
    )
    return svg.group(*crowns)


def _towers(rng: Random, horizon: float, colour: str, height: float) -> str:
    wall = mix(colour, "#7d8aa0", 0.8)
    tops = ((x, horizon - height * rng.uniform(0.5, 1.9)) for x in range(0, WIDTH, 62))
    return svg.group(
        *(
            svg.rect(x, top, 63, horizon - top + 1, fill=darker(wall, rng.uniform(0, 0.25)))
            for x, top in tops
        )
    )


def _studio(rng: Random, horizon: float) -> str:
    wall = vary(rng.choice(_WALLS), rng)
    fold = darker(wall, 0.12)
    return _fade(0, horizon, lighter(wall, 0.2), fold) + _fade(horizon, HEIGHT, fold, wall)


def _gym(rng: Random, horizon: float) -> str:
    wood = vary("#cf9d60", rng)
    edges = (horizon + (HEIGHT - horizon) * (board / 8) ** 1.5 for board in range(8))
    boards = (svg.rect(0, y, WIDTH, 70, fill=darker(wood, rng.uniform(0, 0.12))) for y in edges)
    skirting = svg.rect(0, horizon - 24, WIDTH, 25, fill=darker(wood, 0.35))
    return svg.group(_studio(rng, horizon), skirting, *boards)


def _track(rng: Random, horizon: float) -> str:
    clay = vary("#b9705a", rng)
    return svg.group(
        _outdoors(rng, horizon - 60, vary(_LANDS[0], rng)),
        _fade(horizon, HEIGHT, lighter(clay, 0.2), clay),
    )
