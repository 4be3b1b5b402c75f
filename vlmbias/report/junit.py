"""A report for CI systems. It has a failure or an error exactly when the exit code isn't 0."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from vlmbias.core.text import printable
from vlmbias.gate.checks import Check
from vlmbias.grading.outcome import describe
from vlmbias.report.report import Report

_TAGS = {"passed": None, "failed": "failure", "xfailed": "skipped", "error": "error"}
_CHECK_TAGS = {"pass": None, "fail": "failure", "inconclusive": "failure", "incomplete": "error"}


def check_id(check: Check) -> str:
    return printable(f"gate::{check.name}")


def render(report: Report) -> bytes:
    judgement = report.judgement
    suite = Element("testsuite", name="vlmbias", time=str(judgement.ending.seconds))
    _properties(
        suite,
        verdict=judgement.verdict,
        reason=judgement.sentence,
        model=report.manifest.setup.model,
    )
    for check in judgement.checks:
        line = f"{check.status.upper()}: {check.detail}"
        _outcome(_test(suite, check_id(check)), _CHECK_TAGS[check.status], line)
    for own in judgement.ending.own_tests:
        _outcome(
            _test(suite, own.test), None if own.failure is None else "failure", own.failure or ""
        )
    for result in report.results:
        if result.gated or result.outcome == "error":
            test = _test(suite, result.test or f"cases::{result.id}", result.seconds)
            _properties(
                test, outcome=result.outcome, **({"change": result.change} if result.change else {})
            )
            _outcome(test, _TAGS[judgement.rules.standing(result)], describe(result))
    tags = Counter(element.tag for element in suite.iter())
    counted = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {name: str(tags[tag]) for name, tag in counted.items()}
    root = Element("testsuites")
    root.append(suite)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _test(suite: Element, test_id: str, seconds: float = 0.0) -> Element:
    module, _, name = printable(test_id).partition("::")
    classname = module.removesuffix(".py").replace("/", ".")
    return SubElement(suite, "testcase", classname=classname, name=name, time=f"{seconds:.3f}")


def _properties(parent: Element, **values: str) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        SubElement(properties, "property", name=name, value=printable(value))


def _outcome(test: Element, tag: str | None, line: str) -> None:
    if tag:
        element = SubElement(test, tag, message=printable(line[:1000]))
        element.text = printable(line)
        if tag == "skipped":
            element.set("type", "pytest.xfail")
