"""The one server, or loaded model, that a machine has room for."""

from collections.abc import Callable
from typing import Any, Protocol, Self


class _Closable(Protocol):
    def close(self) -> None: ...


class Resident:
    """Inside `with` it stays from one run to the next. Otherwise it ends with its run."""

    def __init__(self) -> None:
        self._key: object = None
        self._held: Any = None
        self._stays = False

    def __enter__(self) -> Self:
        self._stays = True
        return self

    def __exit__(self, *_: object) -> None:
        self._stays = False
        self.leave()

    def present(self, key: object) -> Any:
        return self._held if key == self._key else None

    def get[Held: _Closable](self, key: object, start: Callable[[], Held]) -> Held:
        if self.present(key) is None:
            self._end()
            self._held, self._key = start(), key
        held: Held = self._held
        return held

    def leave(self) -> None:
        if not self._stays:
            self._end()

    def _end(self) -> None:
        held, self._held = self._held, None
        if held:
            held.close()
