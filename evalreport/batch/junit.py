"""A batch as JUnit XML: a suite for each config, with a case for its report and one for each gate."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalreport.batch.outcome import Outcome
from evalreport.batch.ownership import SUMMARY_MARK
from evalreport.formats import legible
from evalreport.results import GateResult


def junit(outcomes: Sequence[Outcome]) -> bytes:
    """The file for `--junit`."""
    suites = Element("testsuites", name="evalreport")
    suites.extend([_suite(outcome) for outcome in outcomes])
    _count(suites)
    indent(suites)
    text = f'<?xml version="1.0" encoding="utf-8"?>\n{SUMMARY_MARK}\n{tostring(suites, encoding="unicode")}\n'
    return legible(text).encode(errors="backslashreplace")  # XML has no way to hold most control characters


def _suite(outcome: Outcome) -> Element:
    name, seconds = outcome.name or outcome.config.name, f"{outcome.seconds:.3f}"
    suite = Element("testsuite", name=name, time=seconds)
    report = SubElement(suite, "testcase", classname=name, name="report", time=seconds)
    if outcome.failure:
        SubElement(report, "error", message=outcome.failure.cause).text = outcome.failure.message
    for gate in outcome.results.gates if outcome.results else []:
        case = SubElement(suite, "testcase", classname=name, name=_case_name(gate), time="0")
        detail = SubElement(case, "system-out") if gate.passed else SubElement(case, "failure", message=gate.message)
        detail.text = gate.message
    _count(suite)
    return suite


def _case_name(gate: GateResult) -> str:
    """It holds no measured value, since CI systems follow a case from run to run by its name."""
    parts = [
        f"{gate.model}: {gate.metric} {gate.rule} {gate.limit:.12g}",
        gate.label is not None and f"class {gate.label}",
        gate.slice and f"{gate.slice.column} = {gate.slice.value}",
        gate.on_bound and "on the bound",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def _count(element: Element) -> None:
    for attribute, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
