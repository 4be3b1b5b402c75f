"""A run's lasting record: what was to be asked, each reply as it came, and how the run ended."""

import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self

from vlmbias.core.attempt import Attempt
from vlmbias.core.base import Frozen, Stored, json_lines, read_stored
from vlmbias.core.case import Case
from vlmbias.core.errors import UsageError
from vlmbias.core.files import write_atomically
from vlmbias.core.locks import only_writer
from vlmbias.core.options import GateOptions, ReportOptions
from vlmbias.core.setup import Setup
from vlmbias.core.text import slug

REPORTS = Path("reports")
_MANIFEST, _ASKED, _REPLIES, _BASELINE = "run.json", "asked.jsonl", "replies.jsonl", "baseline"
_VIEWS = ("summary.json", "summary.md", "junit.xml", "results.jsonl", "report.html")


class Selected(Stored):
    case: Case
    test: str
    gated: bool = True


class OwnTest(Frozen):
    """A test that its own assertions judge, such as a user's."""

    test: str
    failure: str | None = None


class Ending(Frozen):
    interrupted: bool = False
    stopped: str | None = None
    """Why nothing more could be asked."""
    unsupported: bool = False
    """It stopped because the model can't be asked in this way."""
    at_first_failure: bool = False
    own_tests: tuple[OwnTest, ...] = ()
    seconds: float = 0.0


class Manifest(Stored):
    setup: Setup
    started: float
    gate: GateOptions = GateOptions()
    report: ReportOptions = ReportOptions()
    baseline: str | None = None
    recording: bool = False
    shard: tuple[int, int] | None = None
    selection: str = ""
    """A hash of the selected cases: of all shards' together."""
    command: tuple[str, ...] = ()
    """What asks the same again, without the selection."""
    notes: tuple[str, ...] = ()
    ending: Ending | None = None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.baseline = self.path / _BASELINE
        """A copy of the baseline, so the verdict can be given again after that has moved on."""
        self._claim = ExitStack()
        self._replies: BinaryIO | None = None

    @classmethod
    def new(cls, label: str) -> RunFolder:
        name = slug(label.rstrip("/").rpartition("/")[2])[:60] or "run"
        return cls(REPORTS / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{secrets.token_hex(2)}")

    @classmethod
    def existing(cls, path: Path) -> RunFolder:
        if not cls(path).holds_a_run:
            raise UsageError(f"{path} isn't a run's folder: it has no {_MANIFEST}")
        return cls(path)

    @classmethod
    def earlier(cls) -> Iterator[RunFolder]:
        """The runs under reports/, the latest first."""
        found = (path for path in REPORTS.glob(f"*/{_MANIFEST}") if not path.parent.is_symlink())
        return (cls(path.parent) for path in sorted(found, key=os.path.getmtime, reverse=True))

    @property
    def holds_a_run(self) -> bool:
        return (self.path / _MANIFEST).is_file()

    def __enter__(self) -> Self:
        self.claim()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def claim(self) -> None:
        if self.baseline.exists() and not self.holds_a_run:
            raise UsageError(f"{self.baseline} is in a run's way: name another --report-dir")
        self._claim.enter_context(only_writer(self.path / ".lock"))

    def release(self) -> None:
        if self._replies:
            self._replies.close()
        self._claim.close()

    def set_aside(self) -> None:
        """An earlier run's replies were paid for, so they move down a level and aren't lost."""
        if self.holds_a_run:
            aside = next(p for n in count(1) if not (p := self.path / f"earlier-{n}").exists())
            aside.mkdir()
            for name in (_ASKED, _REPLIES, _BASELINE, _MANIFEST):
                with suppress(FileNotFoundError):
                    (self.path / name).rename(aside / name)

    def withdraw_verdict(self) -> None:
        """An earlier verdict must not pass for that of a run that is refused or killed."""
        for name in _VIEWS:
            (self.path / name).unlink(missing_ok=True)

    def begin(
        self, manifest: Manifest, selected: Iterable[Selected], kept: Iterable[Attempt]
    ) -> None:
        self.withdraw_verdict()
        write_atomically(self.path / _ASKED, json_lines(selected))
        write_atomically(self.path / _REPLIES, json_lines(kept))
        self.write_manifest(manifest)

    def point_latest_here(self) -> None:
        """A run elsewhere moves the link too, if there is one, so that it is never stale."""
        here, reports = self.path, REPORTS.resolve()
        link, latest = reports / f".latest-{secrets.token_hex(4)}", reports / "latest"
        if latest.is_symlink() or (here.parent == reports and not latest.exists()):
            # Some disks have no links, and the run is none the worse.
            with suppress(OSError):
                link.symlink_to(os.path.relpath(here, reports), target_is_directory=True)
                link.replace(latest)

    def write_manifest(self, manifest: Manifest) -> None:
        write_atomically(self.path / _MANIFEST, manifest.model_dump_json(indent=2) + "\n")

    def append(self, attempt: Attempt) -> None:
        self._replies = self._replies or (self.path / _REPLIES).open("ab", buffering=0)
        line = memoryview(json_lines([attempt]).encode())
        while line:
            line = line[self._replies.write(line) :]

    def manifest(self) -> Manifest:
        return Manifest.read(self.path / _MANIFEST)

    def selected(self) -> list[Selected]:
        return list(Selected.read_lines(self.path / _ASKED))

    def attempts(self) -> list[Attempt]:
        path = self.path / _REPLIES
        # What follows the last line break was cut off by a kill or a full disk.
        *lines, _ = read_stored(path).split(b"\n")
        numbered = enumerate(lines, 1)
        return [Attempt.parse(line, f"{path}, line {n},") for n, line in numbered if line.strip()]
