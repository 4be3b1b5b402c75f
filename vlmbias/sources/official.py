"""The published VLMBias dataset, from Hugging Face or a local copy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from vlmbias.core.base import digest
from vlmbias.core.case import Case, Condition, ImageSource
from vlmbias.core.errors import CaseError, UsageError
from vlmbias.core.files import cache_dir, write_atomically
from vlmbias.core.text import plural
from vlmbias.sources.image_files import upright_size
from vlmbias.sources.official_rows import SPLITS, is_free_text, official_case
from vlmbias.sources.source import Loaded, join_pictures

REPOSITORY = "anvo25/vlms-are-biased"
COMMITS = {
    "v2": "a6ebd68831ee7299d85631c929fea5016c03863f",
    "v1": "3761f9fd7163577534a7816c8bc1004035f2e2a0",
}
_FOLDERS = {"v2": "data/v2", "v1": "data"}
_COLUMNS = {
    *("image", "ID", "topic", "sub_topic", "prompt"),
    *("ground_truth", "expected_bias", "type_of_question", "pixel"),
}


def local_folder(copy: Path) -> Path | None:
    """Where in a local copy the parquet files lie. Version 2 comes first, if it has both."""
    folders = (copy / inner for inner in (*_FOLDERS.values(), "v2", "."))
    return next((f for f in folders if any(_files(f, split) for split in SPLITS)), None)


def load_from_hub(version: str, splits: Sequence[str], conditions: Sequence[Condition]) -> Loaded:
    from huggingface_hub import snapshot_download

    patterns = [f"{_FOLDERS[version]}/{split}-*.parquet" for split in _wanted(splits, conditions)]
    try:
        copy = snapshot_download(
            REPOSITORY, repo_type="dataset", revision=COMMITS[version], allow_patterns=patterns
        )
    except Exception as error:
        raise UsageError(
            f"the official dataset couldn't be downloaded ({str(error).strip().splitlines()[0]}). "
            f"Without access to huggingface.co, pass --cases a local copy of {REPOSITORY}"
        ) from None
    # A download that broke off must not pass for a copy that has fewer splits.
    loaded = load_from_folder(
        Path(copy, _FOLDERS[version]), _wanted(splits, conditions), conditions
    )
    loaded.versions["official"] += f" at {COMMITS[version]}"
    return loaded


def load_from_folder(
    folder: Path, splits: Sequence[str], conditions: Sequence[Condition]
) -> Loaded:
    loaded = Loaded([])
    for split in _wanted(splits, conditions):
        files = _files(folder, split)
        if splits and not files:
            raise UsageError(f"{folder} has no parquet files of the split {split!r}")
        _require_all_parts(files)
        _add_split(loaded, split, [row for file in files for row in _indexed_rows(file)])
    loaded.cases = join_pictures(_with_unique_ids(loaded.cases))
    return loaded


def _wanted(splits: Sequence[str], conditions: Sequence[Condition]) -> list[str]:
    if unknown := [split for split in splits if split not in SPLITS]:
        raise UsageError(f"the official dataset has no split {unknown[0]!r}: {', '.join(SPLITS)}")
    return list(dict.fromkeys(splits)) or [s for s, shown in SPLITS.items() if shown in conditions]


def _files(folder: Path, split: str) -> list[Path]:
    return sorted([*folder.glob(f"{split}-*.parquet"), *folder.glob(f"{split}.parquet")])


def _require_all_parts(files: Sequence[Path]) -> None:
    parts = files[0].stem.rpartition("-of-")[2] if files else ""
    if parts.isdigit() and int(parts) != len(files):
        raise UsageError(f"{files[0]} is one of {int(parts)} parts, and {len(files)} are there")


def _add_split(loaded: Loaded, split: str, rows: Sequence[dict[str, Any]]) -> None:
    if free_text := sum(map(is_free_text, rows)):
        loaded.notes.append(f"{split}: left out {plural(free_text, 'row')} with free-text answers")
    for row in rows:
        if is_free_text(row):
            continue
        version = loaded.versions["official"] = "v2" if "legacy_ID" in row else "v1"
        if problem := row["image"].get("problem"):
            loaded.notes.append(f"{split}: left out {row['ID']}, whose image {problem}")
            continue
        content, width = row["image"]["content"], row["image"]["width"]
        image = ImageSource(origin=_unpacked(content), content=content)
        try:
            case = official_case(row, split, version, f"official-{version}", image, width)
        except (ValueError, TypeError) as error:
            raise UsageError(f"{split}: row {row['ID']} can't be read: {error}") from None
        loaded.cases.append(case)


def _with_unique_ids(cases: Sequence[Case]) -> list[Case]:
    """Version 1 repeats ids. What a case shows and asks tells them apart, not its row."""
    times = Counter(case.id for case in cases)
    unique: dict[str, Case] = {}
    for case in cases:
        if times[case.id] > 1:
            mark = digest(case.image.content, case.prompt, str(case.truth))[:8]
            case = case.model_copy(update={"id": f"{case.id}-{mark}"})
        unique.setdefault(case.id, case)
    return list(unique.values())


def _indexed_rows(file: Path) -> list[dict[str, Any]]:
    """The rows without their images, which are unpacked into the cache at the first reading."""
    state = file.stat()
    key = digest(str(file.resolve()), f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}")
    index = _unpacked(f"{key}.json")
    try:
        rows: list[dict[str, Any]] = orjson.loads(index.read_bytes())
        if all(_unpacked(name).exists() for name in {row["image"]["content"] for row in rows}):
            return rows
    except OSError, ValueError:
        pass
    rows = list(_unpack(file))
    write_atomically(index, orjson.dumps(rows))
    return rows


def _unpack(file: Path) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    seen: dict[str, dict[str, Any]] = {}
    try:
        table = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
        names = set(table.schema_arrow.names)
        if missing := _COLUMNS - names:
            raise UsageError(f"{file} lacks the official columns {', '.join(sorted(missing))}")
        columns = sorted(names & {*_COLUMNS, "legacy_ID", "image_path"})
        for batch in table.iter_batches(16, columns=columns):
            for row in batch.to_pylist():
                content = (row["image"] or {}).get("bytes") or b""
                name = digest(content)
                if name not in seen:
                    write_atomically(_unpacked(name), content)
                    seen[name] = {"content": name} | _inspected(content)
                yield row | {"image": seen[name]}
    except pa.ArrowException as error:
        raise UsageError(f"{file} can't be read as parquet: {error}") from None


def _inspected(content: bytes) -> dict[str, Any]:
    try:
        return {"width": upright_size(content)[0]}
    except CaseError as problem:
        return {"problem": str(problem)}


def _unpacked(name: str) -> Path:
    return cache_dir() / "official" / name
