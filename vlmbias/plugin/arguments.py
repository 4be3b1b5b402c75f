"""Options as command-line arguments, and as the [tool.vlmbias] table of pyproject.toml."""

import re
import tomllib
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, get_origin

import orjson
from pydantic import ValidationError

from vlmbias.core.errors import UsageError, causes
from vlmbias.core.options import CaseOptions, ModelOptions, OptionGroup, Options

_PREFIX = "vlmbias_"
# As in `env HF_TOKEN=hf_abc vllm`, or `docker run -e API_KEY=abc`.
_SECRET = re.compile(r"""((?:token|key|secret|password)\w*=)(?:"[^"]*"|'[^']*'|[^\s"']+)""", re.I)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_arguments(
    add: Callable[..., object], *groups: type[OptionGroup], without: Collection[str] = ()
) -> None:
    fields = {n: f for group in groups for n, f in group.model_fields.items() if n not in without}
    for name, field in fields.items():
        about = (field.description or "").replace("%", "%%")
        kind: dict[str, Any] = {"metavar": field.title}
        if field.annotation is bool:
            kind = {"action": "store_true"}
        elif get_origin(field.annotation) is tuple:
            kind["action"] = "append"
        add(flag(name), dest=_PREFIX + name, default=None, help=about, **kind)


def given(namespace: Namespace, group: type[OptionGroup]) -> dict[str, Any]:
    values = {name: getattr(namespace, _PREFIX + name, None) for name in group.model_fields}
    return {name: value for name, value in values.items() if value is not None}


def parse_options[Group: OptionGroup](
    namespace: Namespace, group: type[Group], *folders: Path
) -> Group:
    """The command line goes before the nearest [tool.vlmbias] in or above `folders`."""
    typed = given(namespace, group)
    try:
        return group.model_validate(_nearest_table(folders) | typed)
    except ValidationError as error:
        name, cause = causes(error)[0]
        where = flag(name) if name in typed else f"{name} in pyproject.toml"
        raise UsageError(f"{where}: {cause[:1].lower()}{cause[1:]}") from None


def as_arguments(options: Options, endpoint: str | None) -> Iterator[str]:
    """Those that shape what is asked. `endpoint` is the form with no key in it."""
    shaping = {**ModelOptions.model_fields, **CaseOptions.model_fields}
    for name, field in shaping.items():
        value = getattr(options, name)
        if value == field.default:
            continue
        if name == "endpoint":
            value = endpoint
        if name == "vllm_command":
            value = _SECRET.sub(r"\1***", value)
        if isinstance(value, dict):
            value = orjson.dumps(value).decode()
        for item in value if isinstance(value, tuple) else [value]:
            yield flag(name) if item is True else f"{flag(name)}={item}"


def _nearest_table(folders: Sequence[Path]) -> dict[str, Any]:
    places = (place for f in folders for place in (f.absolute(), *f.absolute().parents))
    return next(filter(None, (_table(place / "pyproject.toml") for place in places)), {})


def _table(path: Path) -> dict[str, Any]:
    try:
        project = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} can't be read: {error}") from None
    table = project.get("tool", {}).get("vlmbias", {})
    for key in table:
        if key.replace("-", "_") not in Options.model_fields:
            raise UsageError(f"{path}: [tool.vlmbias] has no option {key!r}")
    return {key.replace("-", "_"): value for key, value in table.items()}
