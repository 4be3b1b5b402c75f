"""Progress and one summary, in place of thousands of dots and tracebacks."""

import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from vlmbias.core.text import printable
from vlmbias.report.report import Report
from vlmbias.workflow.execution import Execution
from vlmbias.workflow.plan import Plan
from vlmbias.workflow.progress import Progress


class Terminal:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._progress: Progress | None = None
        self._shown: tuple[Report, Path] | None = None
        self._lists_tests = config.get_verbosity() > 0
        self._reporter: Any = None

    def pytest_sessionstart(self) -> None:
        self._reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if self._reporter and not self._lists_tests:
            self._reporter.showfspath = False
            self._reporter._show_progress_info = False

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self) -> Generator[None, Any, Any]:
        category, _, word = yield
        return category, "", word

    def announce(self, plan: Plan) -> None:
        if self._reporter:
            for line in plan.announcement():
                self._reporter.write_line(printable(line))
            self._reporter.flush()

    def follow(self, execution: Execution) -> None:
        if self._reporter and not self._lists_tests:
            # While a test runs, pytest takes over standard output; a copy made now stays ours.
            try:
                stream = os.fdopen(os.dup(sys.stdout.fileno()), "w", errors="replace")
            except OSError:
                return
            self._config.add_cleanup(stream.close)
            self._progress = Progress(execution, stream)

    def end_progress(self) -> None:
        if self._progress:
            self._progress.end()

    def show(self, report: Report, folder: Path) -> None:
        self._shown = report, folder
        # Our summary replaces pytest's tracebacks and list, unless the user asked for those.
        option = self._config.option
        if option.tbstyle == "auto":
            option.tbstyle = "no"
            if option.reportchars == "fE" and self._reporter:
                self._reporter.reportchars = "w"

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        yield
        if self._shown:
            from vlmbias.report.terminal import Screen, show

            writer = self._config.get_terminal_writer()
            screen = Screen(writer.fullwidth, writer.hasmarkup)
            show(*self._shown, screen, verbose=self._lists_tests)
            terminalreporter.write(str(screen))
