"""Watches the session for all that bears on the verdict, and reports the gate's checks to it."""

from typing import Any

import pytest

from vlmbias.core.text import printable
from vlmbias.report.junit import check_id
from vlmbias.report.report import Report
from vlmbias.run.folder import Ending, OwnTest

_LONGEST_FAILURE = 8000


class Observer:
    def __init__(self) -> None:
        self.collection_errors: list[str] = []
        self._own: dict[str, str | None] = {}
        self._interrupted = False
        self._broken: str | None = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.collection_errors.append(
                f"{report.nodeid} can't be collected:\n{report.longreprtext}"
            )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "by_the_gate"):
            return
        if report.when not in ("setup", "call", "teardown"):
            self._broken = f"{report.longrepr}; --resume finishes the run"
        elif report.failed:
            self._own[report.nodeid] = printable(report.longreprtext[-_LONGEST_FAILURE:])
        elif report.when == "call" and report.passed:
            self._own.setdefault(report.nodeid, None)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # -x also ends a session this way, with a subclass.
        ours = excinfo.type is KeyboardInterrupt or isinstance(excinfo.value, pytest.exit.Exception)
        self._interrupted = ours or "keyboard-interrupt" in str(excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._broken = f"pytest broke: {excinfo.exconly()[:300]}"

    def ending(self, session: pytest.Session, gated_tests: set[str]) -> Ending:
        cut_short = (
            session.shouldfail
            or session.shouldstop
            or session.exitstatus == pytest.ExitCode.INTERRUPTED
        )
        mismatch = next(iter(self.collection_errors), None)
        own = [
            OwnTest(test=test, failure=failure)
            for test, failure in self._own.items()
            if failure is not None or test not in gated_tests
        ]
        return Ending(
            interrupted=self._interrupted,
            stopped=self._broken or mismatch,
            at_first_failure=bool(cut_short) and not (self._interrupted or self._broken),
            own_tests=tuple(own),
        )

    def log_checks(self, config: pytest.Config, report: Report) -> None:
        """They aren't collected, so no selection can drop them."""
        for check in report.judgement.checks:
            failure = (
                None
                if check.status == "pass"
                else printable(f"{check.status.upper()}: {check.detail}")
            )
            for when, problem in (("setup", None), ("call", failure), ("teardown", None)):
                config.hook.pytest_runtest_logreport(
                    report=_test_report(config, check_id(check), when, problem)
                )
        # A regression that the gate only lists is an xfail, and still what --lf should run again.
        if last_failed := config.pluginmanager.get_plugin("lfplugin"):
            again = [r.test for r in report.judgement.results if r.change == "regressed"]
            known = last_failed.lastfailed
            for name in [name for name in known if str(name).startswith("gate::")]:
                del known[name]
            known.update(dict.fromkeys(again, True))


def _test_report(
    config: pytest.Config, name: str, when: Any, failure: str | None
) -> pytest.TestReport:
    outcome: Any = "passed" if failure is None else "failed"
    location = ("gate", None, name.partition("::")[2])
    return pytest.TestReport(name, location, {}, outcome, failure, when, by_the_gate=True)
