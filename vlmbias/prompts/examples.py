"""The labelled examples of a few-shot prompt: one unchanged picture, and one changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vlmbias.core.base import digest
from vlmbias.core.case import Case
from vlmbias.core.errors import UsageError


class Examples:
    """Drawn from all loaded cases, so that a selection doesn't change what a case is shown."""

    def __init__(self, cases: Sequence[Case]) -> None:
        ordered = sorted(cases, key=lambda case: case.id)
        self.identity = digest(*(f"{c.id} {c.image.content} {c.prompt} {c.truth}" for c in ordered))
        self._alike: dict[tuple[object, ...], list[Case]] = defaultdict(list)
        for case in ordered:
            for likeness in _likenesses(case):
                self._alike[case.control, *likeness].append(case)

    def of(self, case: Case) -> list[Case]:
        pair = [self._pick(case, control=True), self._pick(case, control=False)]
        # The last example is the likeliest to be copied, so neither kind always comes last.
        return pair if _dice(case) % 2 else pair[::-1]

    def _pick(self, case: Case, *, control: bool) -> Case:
        for likeness in _likenesses(case):
            pool = self._alike.get((control, *likeness), [])
            for step in range(len(pool)):
                example = pool[(_dice(case) // 2 + step) % len(pool)]
                if not _related(case, example):
                    return example
        wanted = "an unchanged" if control else "a changed"
        raise UsageError(
            f"a few-shot prompt needs {wanted} picture of another subject for {case.id}"
        )


def _likenesses(case: Case) -> Iterator[tuple[object, ...]]:
    """From the closest to the loosest."""
    yield case.source, case.domain, case.condition, case.kind, case.wording, case.width
    yield case.source, case.domain, case.kind
    yield (case.kind,)
    yield ()


def _related(case: Case, other: Case) -> bool:
    if case.image.content == other.image.content:
        return True
    if (case.twin or case.picture) == (other.twin or other.picture):
        return True
    if case.subject or other.subject:
        return case.subject == other.subject
    # The official data doesn't say which original a picture was made from.
    return bool(case.subdomain) and (case.domain, case.subdomain) == (other.domain, other.subdomain)


def _dice(case: Case) -> int:
    return int(digest(case.picture), 16)
