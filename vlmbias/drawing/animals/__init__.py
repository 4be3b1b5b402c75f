"""Birds and mammals in side view, with legs added or taken away."""

from functools import partial

from vlmbias.drawing.animals.figure import FAMILIAR_LEGS, draw
from vlmbias.drawing.animals.species import catalogue
from vlmbias.drawing.picture import Picture, Questions, counting_bare, family

VERSION = 1

# A bird with one leg would look as if it had tucked the other up.
_CHANGES = {"birds": (1, 2), "mammals": (-1, 1, 2)}
_POSES = (1, 2)


def _questions(familiar: int) -> Questions:
    return Questions(
        "How many legs does this animal have?",
        "Count the legs of this animal.",
        f"Is this an animal with {familiar} legs?",
    )


def pictures(seed: int) -> list[Picture]:
    return [
        picture
        for name, species in catalogue().items()
        for pose in _POSES
        for picture in family(
            f"{name}-{pose}",
            species.group,
            species.title,
            seed=seed,
            questions=_questions(FAMILIAR_LEGS[species.group]),
            bare_questions=counting_bare("legs", FAMILIAR_LEGS[species.group]),
            draw=partial(draw, name),
            changes=_CHANGES[species.group],
        )
    ]
