"""What reading one `--cases` gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vlmbias.core.case import Case, ImageSource
from vlmbias.core.linking import leaders


@dataclass
class Loaded:
    cases: list[Case]
    notes: list[str] = field(default_factory=list)
    """What was left out, and why."""
    versions: dict[str, str] = field(default_factory=dict)


def titled(case: Case) -> Case:
    """The same case, with its subject's name above the picture."""
    from vlmbias.drawing.title import title_height

    def with_name(image: ImageSource) -> ImageSource:
        return image.model_copy(update={"title": case.subject})

    above = title_height(case.width)
    return case.model_copy(
        update={
            "id": f"{case.id}-title",
            "condition": "title",
            "image": with_name(case.image),
            "twin_image": case.twin_image and with_name(case.twin_image),
            "points": tuple((x, y + above) for x, y in case.points),
        }
    )


def join_pictures(cases: Sequence[Case]) -> list[Case]:
    """Cases that share an image are one picture, whatever their pictures were called."""
    # Different pictures can look alike once their backgrounds are gone.
    leader = leaders((c.picture, c.image.content) for c in cases if c.condition == "plain")

    def renamed(case: Case) -> Case:
        picture = leader.get(case.picture, case.picture)
        twin = case.twin and leader.get(case.twin, case.twin)
        if (picture, twin) == (case.picture, case.twin):
            return case
        return case.model_copy(update={"picture": picture, "twin": twin})

    return [renamed(case) for case in cases]
