"""A baseline on disk: syrupy's snapshot of the answers, and two files that describe them."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.amber.serializer import AmberDataSerializer, MalformedAmberFile

from vlmbias.baselines.baseline import Baseline
from vlmbias.core.base import Stored, digest, json_lines
from vlmbias.core.case import Facts
from vlmbias.core.errors import UsageError
from vlmbias.core.files import cache_dir
from vlmbias.core.image import SentImage
from vlmbias.core.result import Grade, Result, commonest
from vlmbias.core.setup import Setup

SNAPSHOTS = Path("snapshots")
_ANSWERS, _CASES, _SETUP = "answers.ambr", "cases.jsonl", "baseline.json"
# An update is written whole into the first, and counts from the moment it is renamed to the second.
_DRAFT, _READY = ".draft", ".ready"


class _About(Stored, Setup):
    pass


class _Recorded(Facts):
    image: SentImage


def baseline_path(name: str) -> Path:
    """Any text, such as a model's, names one folder, and two texts never the same one."""
    tidy = name.removeprefix("./").rstrip("/")
    # A slash becomes two hyphens, so a hyphen that could be taken for part of that is encoded.
    folder = re.sub(
        r"(?<=[-/])-|-(?=[-/])|^\.", lambda c: f"%{ord(c[0]):02X}", quote(tidy, "/@+=,")
    )
    folder = folder.replace("/", "--")
    if len(folder) > 200:
        folder = f"{folder[-160:]}-{digest(tidy)}"
    return SNAPSHOTS / (folder or "%2F")


def exists(folder: Path) -> bool:
    return any((folder / name).exists() for name in (_SETUP, _ANSWERS, _READY))


def read(folder: Path, name: str) -> Baseline:
    with _locked(folder):
        return _read(folder, name)


def write(folder: Path, baseline: Baseline) -> None:
    with _locked(folder):
        _write(folder, baseline)


def remove(folder: Path) -> None:
    """Its own files only."""
    with _locked(folder):
        for name in (_SETUP, _CASES, _ANSWERS):
            (folder / name).unlink(missing_ok=True)


def update(folder: Path, name: str, setup: Setup, results: Sequence[Result]) -> None:
    """Records these results, and keeps all others."""
    with _locked(folder):
        merged = {result.id: result for result in results}
        if exists(folder):
            before = _read(folder, name)
            before.require_no_mixing(setup, list(merged))
            if before.results.keys() - merged.keys():
                cases = tuple(dict.fromkeys(before.setup.cases + setup.cases))
                setup = setup.model_copy(update={"cases": cases})
            merged = {**before.results, **merged}
        _write(folder, Baseline(name, setup, merged))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    # The lock lies in the cache, for the folder is committed and may be read-only.
    with FileLock(cache_dir() / "locks" / digest(str(folder.resolve()))):
        _finish_update(folder)
        yield


def _finish_update(folder: Path) -> None:
    if (ready := folder / _READY).is_dir():
        for file in ready.iterdir():
            file.replace(folder / file.name)
        ready.rmdir()


def _write(folder: Path, baseline: Baseline) -> None:
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    results = sorted(baseline.results.values(), key=lambda result: result.id)
    answers = SnapshotCollection(location=str(draft / _ANSWERS))
    for result in results:
        grades = result.draws or [result.grade]
        answers.add(Snapshot(name=result.id, data=", ".join(map(_written, grades))))
    AmberDataSerializer.write_file(answers, file_lock=False)
    cases = (_Recorded.model_validate(r.facts() | {"image": r.image}) for r in results)
    (draft / _CASES).write_bytes(json_lines(cases).encode())
    about = _About.model_validate(dict(baseline.setup))
    (draft / _SETUP).write_bytes(f"{about.model_dump_json(indent=2)}\n".encode())
    draft.rename(folder / _READY)
    _finish_update(folder)


def _read(folder: Path, name: str) -> Baseline:
    setup = Setup.model_validate(dict(_About.read(folder / _SETUP)))
    cases = {case.id: case for case in _Recorded.read_lines(folder / _CASES)}
    answers = _read_answers(folder / _ANSWERS)
    if odd := cases.keys() ^ answers.keys():
        raise UsageError(f"{folder} is damaged: {min(odd)} isn't in both {_ANSWERS} and {_CASES}")
    results = {}
    for case in cases.values():
        grades = answers[case.id]
        draws = grades if len(grades) > 1 else ()
        results[case.id] = Result.model_validate(
            {**vars(case), **vars(commonest(grades)), "draws": draws}
        )
    return Baseline(name, setup, results)


def _read_answers(path: Path) -> dict[str, list[Grade]]:
    try:
        if b"\n<<<<<<< " in path.read_bytes():
            raise ValueError("it has a merge conflict in it")
        snapshots = AmberDataSerializer.read_file(str(path))
        return {s.name: [_parsed(text) for text in str(s.data).split(",")] for s in snapshots}
    except (OSError, ValueError, MalformedAmberFile) as error:
        raise UsageError(f"{path} is damaged: {str(error).splitlines()[0]}") from None


def _written(grade: Grade) -> str:
    """In capitals, a biased answer stands out in a diff."""
    return str(grade).replace("biased", "BIASED")


def _parsed(text: str) -> Grade:
    outcome, _, answer = text.strip().lower().partition(" ")
    if outcome == "error":
        raise ValueError("an error is no answer")
    return Grade.model_validate({"outcome": outcome, "answer": answer or None})
