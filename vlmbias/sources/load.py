"""From what `--cases` says to one list of cases."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from vlmbias.core.case import Case, Condition
from vlmbias.core.errors import UsageError
from vlmbias.sources import builtin, official
from vlmbias.sources.source import Loaded
from vlmbias.sources.user import load_user_file

_ON_THE_HUB = {"official": "v2", "official@v2": "v2", "official@v1": "v1"}
PACK_FILE = "cases.jsonl"


def load_cases(
    sources: Sequence[str], seed: int = 0, conditions: Sequence[Condition] = ("plain",)
) -> Loaded:
    conditions = list(dict.fromkeys(conditions))
    merged = Loaded([])
    by_id: dict[str, Case] = {}
    owners: dict[str, str] = {}
    for text in dict.fromkeys(sources):
        owner, loaded = _load(text, seed, conditions)
        if not loaded.cases:
            wanted = " or ".join(conditions)
            raise UsageError(". ".join([f"{text} has no {wanted} cases", *loaded.notes]))
        name = loaded.cases[0].source
        if owners.setdefault(name, owner) != owner:
            loaded.cases = [case.model_copy(update={"source": text}) for case in loaded.cases]
        _add(by_id, loaded.cases)
        merged.notes += loaded.notes
        merged.versions |= loaded.versions
    merged.cases = list(by_id.values())
    shown = {case.condition for case in merged.cases}
    if absent := [c for c in conditions if c not in shown and c != "plain"]:
        raise UsageError(f"--condition {absent[0]}: none of the cases can be shown that way")
    return merged


def _load(text: str, seed: int, conditions: Sequence[Condition]) -> tuple[str, Loaded]:
    """Also says whose cases they are, for two spellings can name one source."""
    if text in ("builtin", "smoke"):
        load = builtin.load_builtin if text == "builtin" else builtin.load_smoke
        return builtin.SOURCE, load(seed, conditions)
    name, splits = _with_splits(text)
    if name in _ON_THE_HUB:
        return _ON_THE_HUB[name], official.load_from_hub(_ON_THE_HUB[name], splits, conditions)
    path = Path(name).expanduser()
    if not name or not path.exists():
        raise UsageError(f"--cases {text!r} is not builtin, smoke, official, a file or a folder")
    if path.is_dir() and (folder := official.local_folder(path)):
        return str(folder.resolve()), official.load_from_folder(folder, splits, conditions)
    file = path / PACK_FILE if path.is_dir() else path
    if splits:
        raise UsageError(f"--cases {text}: only the official dataset has splits")
    if not file.is_file():
        raise UsageError(f"{path} holds neither {PACK_FILE} nor the official parquet files")
    source = file.absolute().parent.name if file.name == PACK_FILE else file.stem
    return str(file.resolve()), load_user_file(file, source, conditions)


def _with_splits(text: str) -> tuple[str, list[str]]:
    name, colon, splits = text.rpartition(":")
    if not colon or Path(text).exists():
        return text, []
    return name, [split.strip() for split in splits.split(",")]


def _add(by_id: dict[str, Case], cases: Sequence[Case]) -> None:
    if twice := [name for name, times in Counter(case.id for case in cases).items() if times > 1]:
        raise UsageError(f"{cases[0].source} has two cases with the id {twice[0]!r}")
    for case in cases:
        if case.id in by_id and by_id[case.id].source != case.source:
            case = case.model_copy(update={"id": f"{case.source}/{case.id}"})
        by_id.setdefault(case.id, case)
