"""Colours as #rrggbb."""

from random import Random


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def mix(colour: str, other: str, share: float) -> str:
    """`colour` moved `share` of the way to `other`."""
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def vary(colour: str, rng: Random, spread: int = 8) -> str:
    """A near shade, so that no two seeds share a palette."""
    shifted = (channel + rng.randint(-spread, spread) for channel in _channels(colour))
    return "#" + bytes(min(255, max(0, channel)) for channel in shifted).hex()
