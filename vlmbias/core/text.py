"""Small things that messages and names share."""

import re
import unicodedata
from collections.abc import Sequence

# Control codes move a terminal's cursor and are illegal in XML; the others reorder what is shown.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9_]+", "-", plain.lower()).strip("-")


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def points(share: float) -> str:
    return f"{abs(share) * 100:.1f} points"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60:02d} min"
    return f"{minutes} min {rest:02d} s" if minutes else f"{rest} s"


def short_names(paths: Sequence[str]) -> list[str]:
    """Without their folder, where all are in one."""
    folders, _, names = zip(*(path.rpartition("/") for path in paths), strict=True)
    return list(names if len(set(folders)) == 1 else paths)
