"""The ways in which a run goes wrong, each with its own consequence."""

from collections.abc import Sequence

from pydantic import ValidationError


class UsageError(Exception):
    """Wrong usage or input, found before anything is asked. Exit code 4."""


class CaseError(Exception):
    """One case can't be answered. The others go on, and the run is incomplete."""


class RunError(Exception):
    """Nothing more can be answered. The run stops at once, incomplete."""


class UnsupportedError(RunError):
    """The model can't be asked this way, though it may be in others."""


class PassingError(Exception):
    """The same request may well succeed later."""

    def __init__(
        self, message: str, *, wait: float | None = None, busy: bool = False, dead: bool = False
    ) -> None:
        super().__init__(message)
        self.wait = wait
        """The seconds that the server asked for."""
        self.busy = busy
        """Fewer requests at once would help."""
        self.dead = dead
        """The model's server itself didn't answer."""


def listed(heading: str, problems: Sequence[str], most: int = 50) -> str:
    lines = [f"  {problem}" for problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"  and {len(problems) - most:,} more")
    return "\n".join([heading, *lines])


def causes(error: ValidationError) -> list[tuple[str, str]]:
    """Each field that pydantic refused, with the first reason."""
    found: dict[str, str] = {}
    for detail in error.errors():
        field = str(detail["loc"][0]) if detail["loc"] else ""
        found.setdefault(field, detail["msg"].removeprefix("Value error, "))
    return list(found.items())
