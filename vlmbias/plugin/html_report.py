"""Sets our report at the top of pytest-html's page, above a short table of its own."""

from html import escape
from pathlib import Path

import pytest
from pytest_html import plugin as pytest_html
from pytest_metadata.plugin import metadata_key

from vlmbias.report.html import fragment, title
from vlmbias.report.report import Report

# Its table holds every row at once, and with thousands it never loads.
_MOST_ROWS = 100


class HtmlReport:
    """pytest-html starts once the run has a folder, and hears only of the tests worth a row."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._rows: dict[str, list[pytest.TestReport]] = {}
        config.pluginmanager.register(self)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_check = report.nodeid.startswith("gate::")
        if (
            is_check
            or report.nodeid in self._rows
            or (report.failed and len(self._rows) < _MOST_ROWS)
        ):
            self._rows.setdefault(report.nodeid, []).append(report)

    def write(self, session: pytest.Session, report: Report, folder: Path) -> None:
        config = self._config
        if not config.pluginmanager.has_plugin("html"):
            return
        resources = Path(pytest_html.__file__).parent / "resources"
        data = pytest_html.ReportData(config)
        template = pytest_html._read_template([resources])
        page = pytest_html.Report(str(folder / "report.html"), config, data, template, "")
        # It would show the environment unescaped, with any key that a CI system has put there.
        metadata, config.stash[metadata_key] = config.stash[metadata_key], {}
        page.pytest_sessionstart(session)
        config.stash[metadata_key] = metadata
        page._suite_start_time = report.manifest.started
        data.title = title(report)
        data.additional_summary["prefix"].append(fragment(report))
        for rows in self._rows.values():
            for row in rows:
                page.pytest_runtest_logreport(_as_text(row))
        page.pytest_sessionfinish(session)


def _as_text(report: pytest.TestReport) -> pytest.TestReport:
    """pytest-html escapes a row's log, but not its id."""
    failure = report.longreprtext or None
    return pytest.TestReport(
        escape(report.nodeid), report.location, {}, report.outcome, failure, report.when
    )
