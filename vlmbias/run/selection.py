"""A selection of cases: its identity, and its shards."""

from collections.abc import Sequence

from vlmbias.core.base import digest
from vlmbias.core.case import Case


def essence(case: Case) -> tuple[object, ...]:
    return case.id, case.image.content, case.image.title, case.prompt, case.truth, case.bias


def selection_digest(cases: Sequence[Case]) -> str:
    return digest(*sorted(repr(essence(case)) for case in cases))


def in_shard(cases: Sequence[Case], shard: tuple[int, int]) -> set[str]:
    """Pictures are dealt out in turn, so that each shard has its share of every domain."""
    index, parts = shard
    pictures = set(sorted({(case.source, case.picture) for case in cases})[index - 1 :: parts])
    return {case.id for case in cases if (case.source, case.picture) in pictures}
