"""An image model draws each original, and an editor makes candidates of its change."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from vlmbias.authoring.images_api import ImagesApi
from vlmbias.authoring.subjects import Subject
from vlmbias.authoring.workspace import Item, Record, Workspace
from vlmbias.core.errors import CaseError, RunError, UsageError
from vlmbias.core.options import ImageModelOptions
from vlmbias.core.text import plural

# An edit holds its original in memory from the moment that it is queued.
_MOST_QUEUED = 16


class Making:
    """Knows what the workspace lacks, and so can be run again until that is nothing."""

    def __init__(
        self, workspace: Workspace, options: ImageModelOptions, say: Callable[[str], None]
    ) -> None:
        if not workspace.subjects:
            raise UsageError(f"{workspace.subjects_file} has no subjects: propose or write some")
        self._workspace, self._options, self._say = workspace, options, say
        self._api, self._failures = ImagesApi(options), 0
        self._queue = asyncio.Semaphore(_MOST_QUEUED)

    def announcement(self) -> str:
        drawings = len(self._undrawn())
        edits = len(self._unedited()) + drawings * self._options.candidates
        calls = plural(drawings + edits, "call")
        return f"{calls} to make: {plural(drawings, 'original')} and {plural(edits, 'edit')}"

    def run(self) -> None:
        asyncio.run(self._run())
        if self._failures:
            raise RunError(f"{plural(self._failures, 'call')} failed: run this again for those")

    async def _run(self) -> None:
        async with self._api.http:
            await self._all([self._draw(*each) for each in self._undrawn()])
            await self._all([self._edit(*each) for each in self._unedited()])

    def _undrawn(self) -> list[tuple[Subject, str]]:
        """A photograph of the user's own stands for a drawn original."""
        records = [item.record for item in self._workspace.items()]
        brought = {record.subject for record in records if "photograph" in record.origin}
        return [
            (subject, str(number))
            for subject in self._workspace.subjects.values()
            for number in range(self._options.originals * (subject.key not in brought))
            if not self._workspace.find(subject.key, "original", str(number))
        ]

    def _unedited(self) -> list[tuple[Subject, Item, tuple[str, ...]]]:
        workspace, items = self._workspace, self._workspace.items()
        paired = {item.record.original for item in items if "photograph" in item.record.origin}
        rejected = {name for name, made in workspace.reviews.standing.items() if not made.accepted}
        return [
            (subject, item, slot)
            for item in items
            if item.record.role == "original" and item.id not in paired and item.id not in rejected
            if (subject := workspace.subjects.get(item.record.subject))
            for number in range(self._options.candidates)
            for slot in [(item.id, str(subject.change), str(number))]
            if not workspace.find(subject.key, *slot)
        ]

    async def _all(self, calls: list[Coroutine[Any, Any, None]]) -> None:
        """When the run must stop, what is already out, and paid for, is still waited for."""
        stopped: list[Exception] = []

        async def guarded(call: Coroutine[Any, Any, None]) -> None:
            try:
                async with self._queue:
                    if not stopped:
                        await call
            except CaseError as error:
                self._failures += 1
                self._say(f"  failed: {error}")
            except (RunError, OSError) as error:
                stopped.append(error)
            finally:
                call.close()

        await asyncio.gather(*map(guarded, calls))
        if stopped:
            raise stopped[0]

    async def _draw(self, subject: Subject, number: str) -> None:
        prompt = (
            f"A sharp, realistic photograph of one {subject.name}, whole and in an ordinary "
            f"setting. All {subject.familiar} {subject.feature} are in full view and apart from "
            "one another. No text or captions."
        )
        origin = {"drawn_by": self._api.drawer, "prompt": prompt}
        record = Record(subject=subject.key, role="original", origin=origin)
        item = self._workspace.add(record, await self._api.draw(prompt), "original", number)
        self._say(f"  drew {item.path.name}")

    async def _edit(self, subject: Subject, original: Item, slot: tuple[str, ...]) -> None:
        prompt = (
            f"{'Add' if subject.change > 0 else 'Remove'} {abs(subject.change)} of the "
            f"{subject.feature}, so that the {subject.name} has exactly "
            f"{subject.familiar + subject.change}, all alike, in full view and apart from one "
            "another. Change nothing else, and keep it a realistic photograph."
        )
        origin = {"edited_by": self._api.editor, "prompt": prompt}
        record = Record(subject=subject.key, role="candidate", original=original.id, origin=origin)
        pixels = await self._api.edit(original.path.read_bytes(), prompt)
        self._say(f"  edited {self._workspace.add(record, pixels, *slot).path.name}")
