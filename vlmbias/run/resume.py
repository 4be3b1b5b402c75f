"""Which of an earlier run's replies still hold."""

from collections.abc import Sequence

from vlmbias.core.attempt import Attempt
from vlmbias.core.case import Case
from vlmbias.core.errors import UsageError, listed
from vlmbias.core.setup import Setup
from vlmbias.grading.outcome import is_truncated
from vlmbias.run.folder import Manifest, RunFolder
from vlmbias.run.selection import essence


def latest_like(manifest: Manifest) -> RunFolder:
    alike = []
    for folder in RunFolder.earlier():
        before = folder.manifest()
        if _purpose(before) == _purpose(manifest):
            if before.selection == manifest.selection:
                return folder
            alike.append(folder)
    if not alike:
        raise UsageError(f"--resume: reports/ has no run of {manifest.setup.model} on these cases")
    return alike[0]


def kept_attempts(
    folder: RunFolder, setup: Setup, cases: Sequence[Case], *, may_have_moved: bool
) -> list[Attempt]:
    before = folder.manifest().setup
    replied = [attempt for attempt in folder.attempts() if attempt.reply]
    more_room = setup.settings.max_tokens > before.settings.max_tokens
    # The stored replies are read afresh, so the reader's version doesn't matter.
    free = {"reader", "max_tokens"} if more_room else {"reader"}
    settings = before.settings.model_copy(update={f: getattr(setup.settings, f) for f in free})
    problems = setup.settings.differences(settings)
    if before.model != setup.model:
        problems.append(f"model: {before.model} before, {setup.model} now")
    if None not in (before.weights, setup.weights) and before.weights != setup.weights and replied:
        problems.append(f"weights: {before.weights!r} before, {setup.weights!r} now")
    if before.endpoint != setup.endpoint and replied and not may_have_moved:
        problems.append(
            f"endpoint: {before.endpoint} before, {setup.endpoint} now (if the same weights have "
            "moved, pass --allow-different-settings)"
        )
    problems += _case_differences([each.case for each in folder.selected()], cases)
    if problems:
        raise UsageError(listed(f"--resume: the run in {folder.path} was another:", problems, 10))
    return [a for a in replied if not (more_room and a.reply and is_truncated(a.reply))]


def _purpose(manifest: Manifest) -> tuple[object, ...]:
    return manifest.setup.model, manifest.setup.cases, manifest.shard


def _case_differences(before: Sequence[Case], now: Sequence[Case]) -> list[str]:
    old, new = ({case.id: essence(case) for case in cases} for cases in (before, now))
    return [
        *(f"{name} wasn't selected before" for name in new if name not in old),
        *(f"{name} isn't selected now" for name in old if name not in new),
        *(f"{name} has changed" for name in new if name in old and old[name] != new[name]),
    ]
