"""A CSV or JSON Lines file as rows with their line numbers, however it was saved."""

import csv
import io
import json
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import orjson

from vlmbias.core.base import read_stored
from vlmbias.core.errors import UsageError

MAX_FILE_BYTES = 256 * 2**20
MAX_ROWS = 200_000
_ROWS_ABOVE_HEADER = 50
_SEPARATORS = ",;\t|"

Row = dict[str, object] | str
"""Filled cells by lower-case column name; or what is wrong with the row."""


def read_table(path: Path, required: Collection[str], optional: Collection[str]) -> dict[int, Row]:
    text = _text(path)
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{"):
        rows = _json_rows(path, text)
    else:
        rows = _csv_rows(path, text, set(required), {*required, *optional})
    table = dict(islice(rows, MAX_ROWS + 1))
    if len(table) > MAX_ROWS:
        raise UsageError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    return table


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    content = read_stored(path)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{path}, line {line}, isn't UTF-8 text: save it as CSV UTF-8, or as JSON Lines"
        ) from None


def _json_rows(path: Path, text: str) -> Iterator[tuple[int, Row]]:
    if text.lstrip().startswith("["):
        raise UsageError(f"{path} is a JSON list: write one object a line (JSON Lines)")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            fields = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            yield number, f"isn't JSON ({error.msg})"
            continue
        if not isinstance(fields, dict):
            yield number, "isn't a JSON object"
        elif len({_name(key) for key in fields}) < len(fields):
            yield number, "has a key twice, in different letter case"
        elif row := _filled((_name(key), value) for key, value in fields.items()):
            yield number, row


def _csv_rows(
    path: Path, text: str, required: set[str], known: set[str]
) -> Iterator[tuple[int, Row]]:
    separator, header_line = _find_header(path, text, required)
    lines = islice(io.StringIO(text, newline=None), header_line - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = header_line
    try:
        header = [_name(cell) for cell in next(reader)]
        if twice := [name for name, n in Counter(header).items() if n > 1 and name in known]:
            raise UsageError(f"{path} has the column {twice[0]!r} twice")
        while not header[-1]:
            header.pop()
        number += reader.line_num
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                yield number, f"has more cells than the header: quote text with a {separator!r}"
            elif [_name(cell) for cell in cells[: len(header)]] != header and (
                row := _filled(zip(header, cells, strict=False))
            ):
                yield number, row
            number = header_line + reader.line_num
    except csv.Error as error:
        raise UsageError(f"{path}, row {number}: {error}; is a quote left open?") from None


def _find_header(path: Path, text: str, required: set[str]) -> tuple[str, int]:
    """The separator is the one that shows the required columns. Titles may stand above them."""
    closest: set[str] = set()
    for number, line in enumerate(islice(io.StringIO(text, newline=None), _ROWS_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            names = {_name(cell.strip().strip('"')) for cell in line.split(separator)} & required
            if names == required:
                return separator, number
            closest = max(closest, names, key=len)
    missing = ", ".join(sorted(required - closest))
    raise UsageError(f"{path} has no header row with these columns: {missing}")


def _name(cell: str) -> str:
    return cell.strip().lstrip("\ufeff").lower()


def _filled(cells: Iterator[tuple[str, object]]) -> dict[str, object]:
    stripped = ((name, cell.strip() if isinstance(cell, str) else cell) for name, cell in cells)
    return {name: cell for name, cell in stripped if cell not in ("", None)}
