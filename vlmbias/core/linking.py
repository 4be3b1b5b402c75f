"""Groups of things that have something in common, directly or through others."""

from collections.abc import Hashable, Iterable


def leaders[Name: (str, tuple[str, str])](
    pairs: Iterable[tuple[Name, Hashable]],
) -> dict[Name, Name]:
    """For (name, what it has) pairs: each name, and the least name of its group."""
    above: dict[Name, Name] = {}

    def find(name: Name) -> Name:
        while above.setdefault(name, name) != name:
            above[name] = above[above[name]]
            name = above[name]
        return name

    first_with: dict[Hashable, Name] = {}
    for name, shared in dict.fromkeys(pairs):
        kept, joined = sorted((find(name), find(first_with.setdefault(shared, name))))
        above[joined] = kept
    return {name: find(name) for name in list(above)}
