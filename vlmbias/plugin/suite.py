"""Cases as tests: parameters, marks and fixtures. It runs wherever tests are collected."""

import copy
import re
from collections.abc import Callable, Generator
from functools import cached_property

import pytest

from vlmbias.core.case import Case
from vlmbias.core.options import Options
from vlmbias.core.result import Result
from vlmbias.core.text import printable
from vlmbias.gate.changes import Standing
from vlmbias.grading.outcome import describe
from vlmbias.plugin.exchange import Exchange, LocalExchange, Offer, Order
from vlmbias.run.folder import Selected
from vlmbias.run.selection import in_shard, selection_digest
from vlmbias_tests import SUITE

_FACTS = {*Case.model_fields, "control", "size_of_change"}


class _NotCorrect(Exception):
    """Needs no traceback: its one line says all, and thousands of them would take long."""

    def __init__(self, line: str, standing: Standing) -> None:
        super().__init__(printable(line))
        self.standing = standing


class Suite:
    def __init__(
        self,
        config: pytest.Config,
        options: Options,
        exchange: Exchange | LocalExchange,
        read_offer: Callable[[], Offer],
    ) -> None:
        self._config, self._options = config, options
        self._exchange, self._read_offer = exchange, read_offer
        self._standing: Standing = "error"
        self._everything = ""
        self._marks: dict[str, pytest.Mark] = {}

    @cached_property
    def _offer(self) -> Offer:
        return self._read_offer()

    @cached_property
    def _taken(self) -> set[str]:
        """The marks that had a meaning before any domain became one."""
        return {re.split("[:(]", line)[0].strip() for line in self._config.getini("markers")}

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if (marker := metafunc.definition.get_closest_marker("cases")) is None:
            return
        if unknown := marker.kwargs.keys() - _FACTS:
            pytest.fail(f"@pytest.mark.cases: a case has no {min(unknown)!r}", pytrace=False)
        cases = self._offer.cases
        for fact, value in marker.kwargs.items():
            cases = [case for case in cases if _folded(getattr(case, fact)) == _folded(value)]
        metafunc.parametrize("case", cases, ids=[case.id for case in cases])

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, object, object]:
        made = yield
        # One of ours that has no cases this time isn't worth a skip. A user's may have a typo.
        if isinstance(made, list) and len(made) == 1 and made[0].path.parent == SUITE:
            return made if _case_of(made[0]) else []
        return made

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        # In the order of asking, so that the last test ends with the last reply.
        place = {case.id: index for index, case in enumerate(self._offer.cases)}
        items.sort(key=lambda item: place.get(case.id, -1) if (case := _case_of(item)) else -1)
        for case in self._offer.cases:
            self._domain_mark(case)
        borrowed = [(item, mark) for item in items for mark in self._add_marks(item)]
        yield
        # A domain called `skip` can be selected, and skips nothing.
        for item, mark in borrowed:
            item.own_markers.remove(mark)
        self._narrow(items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        wanted: dict[str, Selected] = {}
        for item in session.items:
            if case := _asked_by(item):
                gated = "expect_truth" in getattr(item, "fixturenames", ())
                if case.id in wanted and wanted[case.id].case != case:
                    raise pytest.UsageError(f"two different cases have the id {case.id!r}")
                if case.id not in wanted or (gated and not wanted[case.id].gated):
                    wanted[case.id] = Selected(case=case, test=item.nodeid, gated=gated)
        self._exchange.place(Order(cases=list(wanted.values()), everything=self._everything))

    @pytest.fixture
    def result(self, case: Case, request: pytest.FixtureRequest) -> Result:
        """What the model made of `case`. Waits for the reply, which was asked for at the start."""
        if _case_of(request.node) is not case:
            pytest.fail("`case` must be a parameter, as from @pytest.mark.cases", pytrace=False)
        graded = self._exchange.wait_for(case.id)
        request.node.user_properties.append(
            ("outcome", graded.result.outcome if graded else "error")
        )
        if graded is None:
            raise _NotCorrect("ERROR: the run ended before this was answered", "error")
        if graded.standing == "error":
            raise _NotCorrect(describe(graded.result), "error")
        self._standing = graded.standing
        return graded.result

    @pytest.fixture
    def expect_truth(self) -> Callable[[Result], None]:
        """Puts a result before the gate: it passes, fails or xfails as the run's rules say."""

        def expect(result: Result) -> None:
            if result.outcome != "correct":
                raise _NotCorrect(describe(result), self._standing)

        return expect

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        if call.excinfo is None or not isinstance(call.excinfo.value, _NotCorrect):
            return None
        raised, plain = call.excinfo.value, copy.copy(call)
        plain.excinfo = None
        report = pytest.TestReport.from_item_and_call(item, plain)
        report.outcome = "skipped" if raised.standing == "xfailed" else "failed"
        report.longrepr = str(raised)
        vars(report).update({"wasxfail": str(raised)} if report.skipped else {}, by_the_gate=True)
        return report

    def _domain_mark(self, case: Case) -> pytest.Mark:
        return self._mark(re.sub(r"[^\w.+/-]+", "_", case.domain).lstrip("_") or "custom")

    def _mark(self, name: str) -> pytest.Mark:
        if name not in self._marks:
            if name not in self._taken:
                self._config.addinivalue_line("markers", f"{name}: the cases of this domain")
            self._marks[name] = pytest.MarkGenerator.__getattr__(pytest.mark, name).mark
        return self._marks[name]

    def _add_marks(self, item: pytest.Item) -> list[pytest.Mark]:
        """Returns those that mean something else to pytest or to another plugin."""
        if (case := _case_of(item)) is None:
            return []
        domain = self._domain_mark(case)
        item.own_markers.append(domain)
        if case.control:
            item.own_markers.append(self._mark("control"))
        if case.id in self._offer.was_biased:
            item.own_markers.append(self._mark("was_biased"))
        return [domain] if domain.name in self._taken else []

    def _narrow(self, items: list[pytest.Item]) -> None:
        cases = list({case.id: case for item in items if (case := _asked_by(item))}.values())
        self._everything = selection_digest(cases)
        if self._options.shard:
            ours = in_shard(cases, self._options.shard)
            others = [item for item in items if (c := _case_of(item)) and c.id not in ours]
            items[:] = [item for item in items if not (c := _case_of(item)) or c.id in ours]
            self._config.hook.pytest_deselected(items=others)


def _folded(value: object) -> object:
    return value.casefold() if isinstance(value, str) else value


def _case_of(item: pytest.Item) -> Case | None:
    callspec = getattr(item, "callspec", None)
    case = callspec and callspec.params.get("case")
    return case if isinstance(case, Case) else None


def _asked_by(item: pytest.Item) -> Case | None:
    wants_a_reply = "result" in getattr(item, "fixturenames", ())
    return _case_of(item) if wants_a_reply and not item.get_closest_marker("skip") else None
