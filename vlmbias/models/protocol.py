"""What the dispatcher needs of a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from vlmbias.core.reply import Reply, Request
from vlmbias.core.setup import Setup

Status = Callable[[str], None]


class Model(Protocol):
    setup: Setup
    concurrency: int | None = None
    """How many requests suit it at once, where that is known."""
    joins_requests: bool = False
    """It encodes an image once for requests that come together, and may soon forget it."""
    identity: str | None = None
    """A hash of all that shapes its replies, but the back end's version. None where unknown."""

    async def start(self, status: Status, log: Path) -> None: ...

    async def ask(self, request: Request) -> Reply:
        """Raises PassingError, CaseError or RunError."""

    async def stop(self) -> None:
        """Called once, even if `start` failed or never ran."""

    async def version(self) -> str | None:
        """The back end's. It can be asked before `start`."""
        return None
