"""Runs the model's side of a session, in the one process that controls it."""

import shutil
import signal
import tempfile
import threading
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import pytest

from vlmbias.core.errors import UsageError
from vlmbias.core.options import Options
from vlmbias.core.signals import stops_as_interrupts
from vlmbias.core.text import printable
from vlmbias.models.choose import choose_model
from vlmbias.plugin.arguments import as_arguments
from vlmbias.plugin.exchange import Exchange, Graded, LocalExchange, Offer
from vlmbias.plugin.html_report import HtmlReport
from vlmbias.plugin.observer import Observer
from vlmbias.plugin.paths import RUN_COMMAND
from vlmbias.plugin.terminal import Terminal
from vlmbias.plugin.usage import usage_errors
from vlmbias.report.report import Report
from vlmbias.run.folder import RunFolder
from vlmbias.sources.image_pool import ImagePool
from vlmbias.sources.load import load_cases
from vlmbias.workflow.execution import Execution
from vlmbias.workflow.plan import Plan, Selection, find_baseline, make_plan

_ASKS_NOTHING = ("collectonly", "setupplan", "setuponly")


class Controller:
    def __init__(self, config: pytest.Config, options: Options) -> None:
        self._config = config
        self._options = _strict_if_selected_by_outcome(options, config)
        self._recording = bool(config.getoption("update_snapshots", False))
        self._asks = not any(config.getoption(name, False) for name in _ASKS_NOTHING)
        if self._asks and not options.dry_run:
            _withdraw_earlier_verdict(options)
        self._baseline = find_baseline(options, recording=self._recording)
        self._loaded = load_cases(options.cases, options.seed, options.condition)
        self._cleanup = ExitStack()
        config.add_cleanup(self._cleanup.close)
        self._pool = self._cleanup.enter_context(ImagePool())
        self._execution: Execution | None = None
        self._report: Report | None = None
        if options.dry_run:
            config.option.dist, config.option.tx = "no", []
        self._has_workers = bool(config.getoption("tx", None)) and not config.option.collectonly
        self.exchange = self._open_exchange()
        self._terminal, self._observer = Terminal(config), Observer()
        self._html = HtmlReport(config)
        for plugin in (self._terminal, self._observer):
            config.pluginmanager.register(plugin)

    def offer(self) -> Offer:
        cases, wanted = self._loaded.cases, set(self._options.case_id)
        if wanted:
            cases = [case for case in cases if case.id in wanted]
            if unknown := wanted - {case.id for case in cases}:
                raise pytest.UsageError(f"--case-id: none of the cases has the id {min(unknown)!r}")
        before = self._baseline.results.values() if self._baseline else ()
        biased = frozenset(result.id for result in before if result.outcome == "biased")
        return Offer.model_construct(cases=cases, was_biased=biased)

    def pytest_sessionstart(self) -> None:
        self._cleanup.enter_context(stops_as_interrupts())

    def pytest_configure_node(self, node: Any) -> None:
        assert isinstance(self.exchange, Exchange)
        node.workerinput["vlmbias"] = str(self.exchange.folder)

    def pytest_xdist_node_collection_finished(self) -> None:
        if self._execution is None:
            self._begin()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        if not self._has_workers:
            self._begin()
        if self._options.dry_run:
            self._config.option.collectonly = True
        outcome = yield
        if self._execution:
            self._execution.wait()
        return outcome

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        if self._execution:
            # A second Ctrl-C would lose the report, and leave the server running a moment longer.
            if threading.current_thread() is threading.main_thread():
                before = signal.signal(signal.SIGINT, signal.SIG_IGN)
                self._cleanup.callback(signal.signal, signal.SIGINT, before)
            self._execution.cancel()
            self._terminal.end_progress()
            plan = self._execution.plan
            gated = {each.test for each in plan.selected if each.gated}
            self._report = self._execution.finish(self._observer.ending(session, gated))
            self._observer.log_checks(self._config, self._report)
            self._terminal.show(self._report, plan.folder.path)
            with suppress(OSError):
                self._html.write(session, self._report, plan.folder.path)
        yield
        if self._report:
            session.exitstatus = self._report.judgement.exit_code

    def _open_exchange(self) -> Exchange | LocalExchange:
        offer = self.offer()
        if not self._has_workers:
            return LocalExchange()
        folder = Path(tempfile.mkdtemp(prefix="vlmbias-"))
        self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        exchange = Exchange(folder)
        exchange.open(offer)
        # Small batches keep every worker near the latest replies.
        self._config.option.maxschedchunk = self._config.option.maxschedchunk or 8
        return exchange

    def _begin(self) -> None:
        try:
            with usage_errors():
                plan = self._plan()
                if plan:
                    self._terminal.announce(plan)
                if plan and not self._options.dry_run:
                    self._start(plan)
        except BaseException:
            self.exchange.close()
            raise

    def _plan(self) -> Plan | None:
        options, config = self._options, self._config
        if self._observer.collection_errors:
            raise UsageError(printable(self._observer.collection_errors[0]))
        order = self.exchange.read_order()
        if not order.cases:
            domains = ", ".join(dict.fromkeys(case.domain for case in self._loaded.cases))
            where = (
                "this shard: use fewer" if options.shard else f"the selection. Domains: {domains}"
            )
            raise UsageError(f"there is no case in {where}")
        if not self._asks:
            return None
        choice = choose_model(options, config.hook.pytest_vlmbias_model(name=options.model))
        program = (
            ("vlmbias", "run") if config.pluginmanager.has_plugin(RUN_COMMAND) else ("pytest",)
        )
        command = (*program, *as_arguments(options, choice.model.setup.endpoint))
        selection = Selection(order.cases, order.everything, self._recording, command)
        return make_plan(options, self._loaded, selection, choice, self._baseline, self._pool)

    def _start(self, plan: Plan) -> None:
        execution = Execution(
            plan,
            self._pool,
            lambda result: self.exchange.publish(Graded(result, plan.rules.standing(result))),
            self.exchange.close,
        )
        execution.start()
        plan.folder.point_latest_here()
        self._execution = execution
        self._terminal.follow(execution)
        if plan.manifest.setup.settings.backend == "transformers":
            # Running tests would capture the download's progress bars.
            execution.under_way.wait()


def _withdraw_earlier_verdict(options: Options) -> None:
    if options.report_dir and (folder := RunFolder(options.report_dir)).holds_a_run:
        with suppress(OSError), folder:
            folder.withdraw_verdict()


def _strict_if_selected_by_outcome(options: Options, config: pytest.Config) -> Options:
    """Cases picked for having failed can only improve, which would fool the statistics."""
    picked = any(config.getoption(name, False) for name in ("lf", "stepwise", "stepwise_skip"))
    if picked or "was_biased" in config.option.markexpr:
        return options.model_copy(update={"gate": "strict"})
    return options
