"""What all our models have in common."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from vlmbias.core.errors import UsageError, causes

FORMAT = 1


class Frozen(BaseModel):
    # Validators are built at first use, which keeps start-up short.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Stored(Frozen):
    """A file, or a line of one, that users keep. It says which format it was written in."""

    format: int = FORMAT

    @classmethod
    def parse(cls, text: bytes | str, where: object) -> Self:
        try:
            fields = orjson.loads(text)
            if isinstance(fields, dict):
                require_known_format(fields.get("format", FORMAT), where)
            return cls.model_validate(fields)
        except orjson.JSONDecodeError as error:
            raise UsageError(f"{where} is damaged: {error}") from None
        except ValidationError as error:
            field, cause = causes(error)[0]
            raise UsageError(f"{where} is damaged: {field}: {cause}") from None

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_stored(path), path)

    @classmethod
    def read_lines(cls, path: Path) -> Iterator[Self]:
        for number, line in enumerate(read_stored(path).splitlines(), 1):
            if line.strip():
                yield cls.parse(line, f"{path}, line {number},")


def read_stored(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path} can't be read: {error.strerror}") from None


def require_known_format(version: object, where: object) -> None:
    if version not in (FORMAT, str(FORMAT)):
        raise UsageError(
            f"{where} has format {version}, and this vlmbias reads format {FORMAT}: upgrade vlmbias"
        )


def json_lines(records: Iterable[BaseModel]) -> str:
    return "".join(record.model_dump_json() + "\n" for record in records)


def digest(*parts: bytes | str) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        content = part.encode() if isinstance(part, str) else part
        hashed.update(len(content).to_bytes(8))
        hashed.update(content)
    return hashed.hexdigest()[:24]
