"""A study's folder: what it is a study of, and a run's folder for each arm."""

import os
from pathlib import Path

from vlmbias.core.base import Stored
from vlmbias.core.errors import UsageError
from vlmbias.core.files import write_atomically
from vlmbias.run.folder import REPORTS, RunFolder

_PURPOSE = "study.json"


class Purpose(Stored):
    study: str
    models: tuple[str, ...]
    cases: tuple[str, ...]
    seed: int
    sample: int | None


def study_folder(purpose: Purpose, given: Path | None, *, resume: bool) -> RunFolder:
    if given and RunFolder(given).holds_a_run:
        raise UsageError(f"{given} holds a run, whose report would be lost: name a new folder")
    if not resume:
        return RunFolder(given) if given else RunFolder.new(f"study-{purpose.study}")
    marks = given.glob(_PURPOSE) if given else REPORTS.glob(f"*/{_PURPOSE}")
    for mark in sorted(marks, key=os.path.getmtime, reverse=True):
        if Purpose.read(mark) == purpose:
            return RunFolder(mark.parent)
    raise UsageError(
        f"--resume: {given or REPORTS} has no study of this name, models, cases, seed and sample"
    )


def begin(folder: RunFolder, purpose: Purpose) -> None:
    folder.withdraw_verdict()
    folder.point_latest_here()
    write_atomically(folder.path / _PURPOSE, purpose.model_dump_json(indent=2) + "\n")
