"""What passes between the process that asks and the tests that wait, wherever they run.

It lies on local temporary disk: users' folders are often on NFS, where SQLite's WAL doesn't work.
"""

import sqlite3
import threading
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vlmbias.core.base import Frozen
from vlmbias.core.case import Case
from vlmbias.core.files import write_atomically
from vlmbias.core.result import Result
from vlmbias.gate.changes import Standing
from vlmbias.run.folder import Selected

_LONGEST_PAUSE = 0.05


class Offer(Frozen):
    """The cases that tests can be made of."""

    cases: list[Case]
    was_biased: frozenset[str]


class Order(Frozen):
    """The cases that the collected tests need."""

    cases: list[Selected]
    everything: str


class Graded(NamedTuple):
    result: Result
    standing: Standing


class Exchange:
    """For tests that run in other processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Its removal wakes the waiting tests, and that works even on a full disk.
        self._asking = folder / "asking"

    def open(self, offer: Offer) -> None:
        write_atomically(self.folder / "offer.json", offer.model_dump_json())
        self._asking.touch()
        self._results.execute("PRAGMA journal_mode = WAL")
        self._results.execute(
            "CREATE TABLE results (id TEXT PRIMARY KEY, standing TEXT, result TEXT)"
        )

    def read_offer(self) -> Offer:
        return Offer.model_validate_json((self.folder / "offer.json").read_bytes())

    def place(self, order: Order) -> None:
        # Every worker collects the same, which xdist checks.
        if not (self.folder / "order.json").exists():
            write_atomically(self.folder / "order.json", order.model_dump_json())

    def read_order(self) -> Order:
        return Order.model_validate_json((self.folder / "order.json").read_bytes())

    def publish(self, graded: Graded) -> None:
        row = (graded.result.id, graded.standing, graded.result.model_dump_json())
        self._results.execute("INSERT INTO results VALUES (?, ?, ?)", row)

    def close(self) -> None:
        self._asking.unlink(missing_ok=True)

    def wait_for(self, name: str) -> Graded | None:
        """None if the asking ended without it."""
        query, pause = "SELECT standing, result FROM results WHERE id = ?", 0.002
        while True:
            asking = self._asking.exists()
            if row := self._results.execute(query, (name,)).fetchone():
                return Graded(Result.model_validate_json(row[1]), row[0])
            if not asking:
                return None
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE))

    @cached_property
    def _results(self) -> sqlite3.Connection:
        path = self.folder / "results.sqlite"
        connection = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = OFF")
        return connection


class LocalExchange:
    """For tests that run in the process that asks."""

    def __init__(self) -> None:
        self._graded: dict[str, Graded] = {}
        self._changed = threading.Condition()
        self._awaited: str | None = None
        self._asking = True

    def place(self, order: Order) -> None:
        self._order = order

    def read_order(self) -> Order:
        return self._order

    def publish(self, graded: Graded) -> None:
        with self._changed:
            self._graded[graded.result.id] = graded
            if graded.result.id == self._awaited:
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._asking = False
            self._changed.notify()

    def wait_for(self, name: str) -> Graded | None:
        with self._changed:
            self._awaited = name
            self._changed.wait_for(lambda: name in self._graded or not self._asking)
            return self._graded.get(name)
