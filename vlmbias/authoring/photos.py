"""A user's own photographs, brought into a workspace."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vlmbias.authoring.placing import Mark
from vlmbias.authoring.workspace import Item, Record, Workspace
from vlmbias.core.base import digest
from vlmbias.core.errors import CaseError, UsageError, listed
from vlmbias.sources.image_files import decode, read_image_file, upright_size


def add_photos(
    workspace: Workspace, name: str, original: Path | None, changed: Sequence[Path]
) -> list[Item]:
    subject = workspace.subject(name).key
    _require_images([original, *changed] if original else changed)
    items = [_add(workspace, original, subject=subject, role="original")] if original else []
    twin = items[0].id if items else None
    fields = {"subject": subject, "role": "candidate", "original": twin}
    return items + [_add(workspace, path, **fields) for path in changed]


def add_placements(workspace: Workspace, mark: Mark, photos: Sequence[Path]) -> list[Item]:
    _require_images(photos)
    fields = {"subject": mark.subject.key, "role": "placement", "mark": mark}
    return [_add(workspace, path, **fields) for path in photos]


def _require_images(paths: Sequence[Path]) -> None:
    problems = []
    for path in paths:
        try:
            upright_size(read_image_file(path))
        except CaseError as problem:
            problems.append(f"{path} {problem}")
    if problems or not paths:
        raise UsageError(listed("no picture was added:", problems or ["name one at least"]))


def _add(workspace: Workspace, path: Path, **fields: Any) -> Item:
    content = read_image_file(path)
    record = Record(origin={"photograph": path.name}, **fields)
    slot = digest(content), record.role, record.mark.model_dump_json() if record.mark else ""
    if record.original is None and (known := workspace.find(record.subject, *slot)):
        return known
    try:
        return workspace.add(record, decode(content)[0], *slot)
    except CaseError as problem:
        raise UsageError(f"{path} {problem}") from None
