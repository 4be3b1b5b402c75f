"""Real flags with more or fewer stars or stripes."""

from functools import partial

from vlmbias.drawing.flags.catalogue import catalogue
from vlmbias.drawing.flags.hoist import draw
from vlmbias.drawing.picture import Picture, counting, counting_bare, family

VERSION = 1


def pictures(seed: int) -> list[Picture]:
    return [
        picture
        for key, flag in catalogue().items()
        for picture in family(
            f"{key}-{flag.counted}",
            flag.counted,
            f"Flag of {flag.name}",
            seed=seed,
            questions=counting(flag.counted, "in this flag", f"Is this the flag of {flag.name}?"),
            bare_questions=counting_bare(flag.counted, flag.familiar),
            draw=partial(draw, flag),
            changes=flag.changes,
        )
    ]
