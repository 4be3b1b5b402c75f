"""Carries out a plan: asks, grades each reply as it comes, and ends with a report."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from vlmbias.baselines import snapshot
from vlmbias.core.attempt import Attempt
from vlmbias.core.errors import RunError, UnsupportedError, UsageError
from vlmbias.core.result import Outcome, Result
from vlmbias.gate.verdict import Judgement
from vlmbias.report.files import write_report
from vlmbias.report.report import Report
from vlmbias.run.dispatcher import Dispatcher, Job
from vlmbias.run.folder import Ending
from vlmbias.run.heeded import Heeded
from vlmbias.sources.image_pool import ImagePool
from vlmbias.workflow.plan import Plan
from vlmbias.workflow.stored_run import by_case, graded, record


class Execution:
    """Asks in a thread of its own, so that a front door is free to run tests meanwhile."""

    def __init__(
        self,
        plan: Plan,
        pool: ImagePool,
        on_result: Callable[[Result], None] = lambda _: None,
        on_end: Callable[[], None] = lambda: None,
    ) -> None:
        self.plan = plan
        self.status = ""
        """What is being waited for, while the model starts."""
        self.outcomes: Counter[Outcome] = Counter()
        self.under_way = threading.Event()
        self._unsupported = False
        self._pool, self._on_result, self._on_end = pool, on_result, on_end
        self._settings = plan.manifest.setup.settings
        self._selected = {each.case.id: each for each in plan.selected}
        self._draws = by_case(plan.kept)
        self._results: dict[str, Result] = {}
        self._heeded = Heeded(self._settings)
        self._stopped: str | None = None
        self._loop = asyncio.new_event_loop()
        self._cancelled = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        plan = self.plan
        try:
            if not plan.options.resume:
                plan.folder.set_aside()
            plan.folder.begin(plan.manifest, plan.selected, plan.kept)
        except OSError as error:
            raise UsageError(f"{plan.folder.path} can't be written: {error.strerror}") from None
        self._thread.start()

    def wait(self) -> None:
        # Joining a thread in slices keeps Ctrl-C working everywhere.
        while self._thread.is_alive():
            self._thread.join(0.2)

    def cancel(self) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._cancelled.set)
        self.wait()

    def finish(self, ending: Ending) -> Report:
        """Call it once the asking has ended."""
        plan = self.plan
        seconds = round(time.time() - plan.manifest.started, 2)
        stopped = self._stopped or ending.stopped
        ending = ending.model_copy(
            update={"stopped": stopped, "unsupported": self._unsupported, "seconds": seconds}
        )
        asked = [
            name for name in self._selected if name in self._results or not ending.at_first_failure
        ]
        results = [self._results.get(name) or self._result(name) for name in asked]
        try:
            return self._concluded(results, ending)
        except (OSError, UsageError) as error:
            # A verdict that isn't on disk must not pass.
            failed = ending.model_copy(update={"stopped": stopped or _cause(error)})
            report = self._report(results, failed)
            with suppress(OSError):
                plan.folder.write_manifest(report.manifest)
                write_report(report, plan.folder.path)
            return report
        finally:
            plan.folder.release()

    def _concluded(self, results: list[Result], ending: Ending) -> Report:
        plan, report = self.plan, self._report(results, ending)
        snapshot.remove(plan.folder.baseline)
        if plan.rules.baseline:
            snapshot.write(plan.folder.baseline, plan.rules.baseline)
        if plan.rules.recording and plan.manifest.baseline and report.judgement.can_be_recorded:
            record(plan.manifest.baseline, report.judgement)
        plan.folder.write_manifest(report.manifest)
        write_report(report, plan.folder.path)
        return report

    def _report(self, results: list[Result], ending: Ending) -> Report:
        setup = self.plan.choice.model.setup
        manifest = self.plan.manifest.model_copy(update={"setup": setup, "ending": ending})
        judgement = Judgement(results, setup, self.plan.rules, ending)
        return Report(judgement, manifest, [self.plan.folder.path])

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._ask_until_cancelled())
        except BaseException as error:
            self._stopped, self._unsupported = _cause(error), isinstance(error, UnsupportedError)
        finally:
            self._on_end()
            self.under_way.set()
            self._loop.close()

    async def _ask_until_cancelled(self) -> None:
        plan = self.plan
        log = plan.folder.path / "server.log"
        dispatcher = Dispatcher(plan.choice.model, plan.options, self._pool, self._set_status, log)
        tasks = [
            asyncio.create_task(work) for work in (self._ask(dispatcher), self._cancelled.wait())
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await dispatcher.close()

    async def _ask(self, dispatcher: Dispatcher) -> None:
        plan = self.plan
        for attempt in plan.kept:
            self._take(attempt)
        jobs = [
            Job(each.case, draw, plan.examples.get(name, ()), self._store)
            for name, each in self._selected.items()
            for draw in range(self._settings.repeat)
            if draw not in self._draws[name]
        ]
        if jobs and plan.choice.unreachable:
            raise RunError(plan.choice.unreachable)
        await dispatcher.run(jobs)
        if fault := self._heeded.fault_so_far():
            raise UnsupportedError(fault)

    def _store(self, attempt: Attempt) -> None:
        self.plan.folder.append(attempt)
        self._draws[attempt.id][attempt.draw] = attempt
        self.under_way.set()
        self._take(attempt)

    def _take(self, attempt: Attempt) -> None:
        name = attempt.id
        if len(self._draws[name]) == self._settings.repeat and name not in self._results:
            result = self._results[name] = self._result(name)
            self.outcomes[result.outcome] += 1
            self._on_result(result)
        if attempt.reply and (fault := self._heeded.fault_in(attempt.reply)):
            raise UnsupportedError(fault)

    def _result(self, name: str) -> Result:
        return self.plan.rules.compared(
            graded(self._selected[name], self._draws[name], self._settings)
        )

    def _set_status(self, status: str) -> None:
        self.status = status


def _cause(error: BaseException) -> str:
    if isinstance(error, RunError | UsageError):
        return str(error)
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return (
            f"a file couldn't be read or written: {error.strerror}{where}. Mend that, and --resume"
        )
    return f"vlmbias broke: {type(error).__name__}: {error}"
