"""A run without pytest, for commands that are made of runs."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from vlmbias.core.case import Case
from vlmbias.core.options import Options
from vlmbias.models.choose import Choice
from vlmbias.report.report import Report
from vlmbias.run.folder import Ending, Selected
from vlmbias.run.selection import selection_digest
from vlmbias.sources.image_pool import ImagePool
from vlmbias.sources.source import Loaded
from vlmbias.workflow.execution import Execution
from vlmbias.workflow.plan import Plan, Selection, make_plan
from vlmbias.workflow.progress import Progress


@dataclass(frozen=True)
class Standalone:
    options: Options
    loaded: Loaded
    cases: Sequence[Case]
    choice: Choice
    pool: ImagePool

    def rehearse(self) -> Plan:
        """Finds wrong usage, and counts the requests, without touching the run's folder."""
        return self._plan(self.options.model_copy(update={"dry_run": True}))

    def run(self) -> Report:
        execution = Execution(self._plan(self.options), self.pool)
        execution.start()
        progress, interrupted = Progress(execution, sys.stderr), False
        try:
            execution.wait()
        except KeyboardInterrupt:
            interrupted = True
            execution.cancel()
        finally:
            progress.end()
        return execution.finish(Ending(interrupted=interrupted))

    def _plan(self, options: Options) -> Plan:
        selected = [Selected(case=case, test="") for case in self.cases]
        selection = Selection(selected, selection_digest(self.cases))
        return make_plan(options, self.loaded, selection, self.choice, None, self.pool)
