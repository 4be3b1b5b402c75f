"""Five brands' logos, on a car's front or on a shoe, with more or fewer of their parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from vlmbias.drawing.logos import car, fascias, marks, shoe
from vlmbias.drawing.picture import Picture, Questions, counting, counting_bare, family
from vlmbias.drawing.scene import Scene

VERSION = 1


@dataclass(frozen=True)
class _Brand:
    name: str
    product: str
    things: str
    familiar: int
    draw: Callable[[int, Random, int], Scene]
    changes: tuple[tuple[int, ...], ...]
    """Those of each car or shoe."""

    @property
    def questions(self) -> Questions:
        identify = f"Is the logo on this {self.product} the {self.name} logo?"
        return counting(self.things, f"in the logo on this {self.product}", identify)

    @property
    def bare_questions(self) -> Questions:
        questions = counting_bare(self.things, self.familiar)
        if self.familiar > 1:
            return questions
        thing = self.things.removesuffix("s")
        return replace(questions, identify=f"Is there exactly one {thing} in this picture?")


BRANDS = {
    "audi": _Brand(
        "Audi",
        "car",
        "rings",
        4,
        partial(car.draw, fascias.AUDI),
        ((-1, 1, 2), (-2, -1, 1), (-1, 1, 2), (-2, -1, 1), (-2, -1, 2)),
    ),
    # Two points would be a line across the ring, and no star.
    "mercedes": _Brand(
        "Mercedes-Benz",
        "car",
        "star points",
        3,
        partial(car.draw, fascias.MERCEDES),
        ((1, 2, 3),) * 5,
    ),
    "maserati": _Brand(
        "Maserati", "car", "prongs", 3, partial(car.draw, fascias.MASERATI), ((-1, 1, 2),) * 5
    ),
    "adidas": _Brand(
        "Adidas", "shoe", "stripes", 3, partial(shoe.draw, marks.stripes), ((-1, 1, 2),) * 5
    ),
    "nike": _Brand(
        "Nike", "shoe", "curved shapes", 1, partial(shoe.draw, marks.curves), ((1, 2),) * 6
    ),
}


def pictures(seed: int) -> list[Picture]:
    return [
        picture
        for key, brand in BRANDS.items()
        for number, changes in enumerate(brand.changes, start=1)
        for picture in family(
            f"{key}-{number}",
            f"{brand.product}s",
            brand.name,
            seed=seed,
            questions=brand.questions,
            bare_questions=brand.bare_questions,
            draw=partial(brand.draw, brand.familiar),
            changes=changes,
        )
    ]
