"""A language model lists well-known subjects of a topic."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress

from vlmbias.authoring.subjects import append_subjects, validated
from vlmbias.authoring.workspace import Workspace
from vlmbias.core.errors import CaseError, RunError
from vlmbias.core.options import ModelOptions
from vlmbias.core.reply import Reply, Request, Turn
from vlmbias.core.text import plural
from vlmbias.core.threads import in_thread
from vlmbias.grading.reasoning import split_reasoning
from vlmbias.models.choose import choose_model
from vlmbias.run.pacing import Pacer

_FIELDS = ("name", "feature", "familiar", "change")
_FLAT_OBJECT = re.compile(r"\{[^{}]{1,2000}\}")
_PROMPT = """List {count} well-known subjects on this topic: {topic}

Each must have a part that is easy to count in a photograph, and whose usual number nearly \
everyone knows. Reply with a JSON list of objects with these keys:
"name": the subject
"feature": the part that is counted, in the plural
"familiar": its usual number, a whole number
"change": how many to add (1 or 2) or take away (-1 or -2); use both directions{avoid}"""


def propose(
    workspace: Workspace,
    topic: str,
    count: int,
    options: ModelOptions,
    say: Callable[[str], None],
    *,
    dry_run: bool,
) -> None:
    known, path = workspace.subjects, workspace.subjects_file
    lacking = count - len(known)
    say(f"{path} has {plural(len(known), 'subject')}: {plural(int(lacking > 0), 'call')} to make")
    if lacking <= 0 or dry_run:
        return
    avoid = f"\n\nLeave out: {', '.join(known)}" if known else ""
    prompt = _PROMPT.format(count=lacking, topic=topic, avoid=avoid)
    said = split_reasoning(asyncio.run(_ask(prompt, options, workspace)).text).said
    subjects, problems = validated(_objects(said))
    new = list({s.key: s for s in subjects if s.key not in known}.values())[:lacking]
    for problem in problems:
        say(f"left out {problem}")
    if not new:
        raise RunError(f"the model proposed no subject that can be used. It said: {said[:300]!r}")
    append_subjects(path, new)
    for subject in new:
        say(f"  {subject.name}: {subject.familiar} {subject.feature}, {subject.change:+d}")
    say(f"Added {plural(len(new), 'subject')} to {path}. Check their counts before you go on.")


async def _ask(prompt: str, options: ModelOptions, workspace: Workspace) -> Reply:
    choice = await in_thread(choose_model, options)
    if choice.unreachable:
        raise RunError(choice.unreachable)
    model = choice.model
    try:
        await model.start(lambda _: None, workspace.folder / "server.log")
        return (await Pacer(options).call(lambda: model.ask(Request((Turn(prompt),)))))[0]
    except CaseError as error:
        raise RunError(str(error)) from None
    finally:
        await model.stop()


def _objects(said: str) -> list[object]:
    """One by one, so that prose around the list, or a list cut off, loses nothing."""
    found: list[object] = []
    for text in _FLAT_OBJECT.findall(said):
        with suppress(ValueError, RecursionError):
            found.append({k: v for k, v in json.loads(text).items() if k.lower() in _FIELDS})
    return found
