"""Cases from the pictures that we draw. Listing them draws nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import cache
from pathlib import Path

from vlmbias import drawing
from vlmbias.core.base import Frozen, digest
from vlmbias.core.case import Answer, Case, Condition, Drawing, ImageSource, Points
from vlmbias.core.files import FIXTURES, cache_dir, write_atomically
from vlmbias.drawing import domains
from vlmbias.drawing.picture import Picture
from vlmbias.drawing.scene import WIDTH, Scene
from vlmbias.sources.questions import Label, count_labels, three_questions
from vlmbias.sources.source import Loaded, titled

SOURCE = "builtin"
_LINE_HEIGHT = 30


class _Entry(Frozen):
    """All that cases need to know of a picture."""

    name: str
    subdomain: str
    subject: str
    twin: str | None
    questions: tuple[str, str, str]
    bare_questions: tuple[str, str, str]
    truth: Answer
    points: Points
    content: str


class _Listing(Frozen):
    version: int
    entries: dict[str, _Entry]


def load_builtin(seed: int, conditions: Sequence[Condition]) -> Loaded:
    loaded = Loaded([])
    for domain in domains.DOMAINS:
        listing = _listing(domain, seed)
        loaded.versions[f"drawing.{domain}"] = str(listing.version)
        for entry in listing.entries.values():
            twin = listing.entries[entry.twin or entry.name]
            for condition in conditions:
                cases = _cases(domain, seed, entry, twin, bare=condition == "no-background")
                loaded.cases += map(titled, cases) if condition == "title" else cases
    return loaded


def load_smoke(seed: int, conditions: Sequence[Condition]) -> Loaded:
    lines = (FIXTURES / "smoke.txt").read_text().splitlines()
    changed = {line for line in lines if line and not line.startswith("#")}
    loaded = load_builtin(seed, conditions)
    pictures = changed | {case.twin for case in loaded.cases if case.picture in changed}
    loaded.cases = [
        case
        for case in loaded.cases
        if case.picture in pictures and case.width == domains.WIDTHS[0]
    ]
    return loaded


def _cases(domain: str, seed: int, entry: _Entry, twin: _Entry, *, bare: bool) -> Iterator[Case]:
    picture = f"{domain}-{entry.name}"
    questions = entry.bare_questions if bare else entry.questions
    asked = three_questions(questions, *_labels(entry, twin, bare=bare))
    for width in domains.WIDTHS:
        origin = Drawing(domain=domain, seed=seed, name=entry.name, width=width, bare=bare)
        image = ImageSource(origin=origin, content=f"{entry.content}-{width}{'-bare' * bare}")
        scale = width / WIDTH
        points = tuple((round(x * scale), round(y * scale)) for x, y in entry.points)
        for question in asked:
            yield Case(
                id=f"{picture}-{question['wording']}-{width}{'-no-background' * bare}",
                source=SOURCE,
                picture=picture,
                domain=domain,
                subdomain=entry.subdomain,
                subject=entry.subject,
                twin=entry.twin and f"{domain}-{entry.twin}",
                condition="no-background" if bare else "plain",
                width=width,
                image=image,
                points=points,
                **question,
            )


def _labels(entry: _Entry, twin: _Entry, *, bare: bool) -> tuple[Label, Label]:
    """The truth and the familiar answer: of the counting questions, and of the third."""
    if isinstance(entry.truth, int):
        return count_labels(entry.truth, twin.truth)
    if entry.twin is None:
        alone = (entry.truth, entry.truth)
        return alone, alone if bare else ("no", "no")
    # As in the paper, an illusion's familiar answer is the wrong one, classic or not.
    compared: Label = (entry.truth, "no" if entry.truth == "yes" else "yes")
    return compared, compared if bare else (entry.truth, "yes")


def _listing(domain: str, seed: int) -> _Listing:
    """Building a domain's scenes takes longer than starting a run may, so it is remembered."""
    path = cache_dir() / "listings" / f"{domain}-{seed}-{_drawing_code()}.json"
    try:
        return _Listing.model_validate_json(path.read_bytes())
    except OSError, ValueError:
        entries = {name: _entry(p) for name, p in domains.pictures(domain, seed).items()}
        listing = _Listing(version=domains.version(domain), entries=entries)
        write_atomically(path, listing.model_dump_json())
        return listing


def _entry(picture: Picture) -> _Entry:
    scene = picture.draw()
    return _Entry(
        name=picture.name,
        subdomain=picture.subdomain,
        subject=picture.subject,
        twin=picture.twin,
        questions=astuple(picture.questions),
        bare_questions=astuple(picture.bare_questions),
        truth=_truth(scene),
        points=_in_reading_order(scene),
        content=digest(scene.markup(), scene.markup(bare=True), scene.bare_ground),
    )


def _in_reading_order(scene: Scene) -> Points:
    """The report numbers them so. Elements at about one height make a line."""
    lines: list[list[tuple[float, float]]] = []
    for element in sorted(scene.elements, key=lambda element: element.y):
        if not lines or element.y - lines[-1][0][1] > _LINE_HEIGHT:
            lines.append([])
        lines[-1].append((element.x, element.y))
    return tuple(point for line in lines for point in sorted(line))


def _truth(scene: Scene) -> Answer:
    if scene.holds is None:
        return len(scene.elements)
    return "yes" if scene.holds else "no"


@cache
def _drawing_code() -> str:
    data = (path for path in FIXTURES.rglob("*") if path.suffix in (".toml", ".json"))
    files = [Path(__file__), *sorted(Path(drawing.__file__).parent.rglob("*.py")), *sorted(data)]
    return digest(*(path.read_bytes() for path in files))
