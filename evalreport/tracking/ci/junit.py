"""A batch as JUnit XML: a suite for each config, with a case for its report and one for each gate."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalreport.core.display import legible
from evalreport.results.tracking import GateResult
from evalreport.tracking.outcome import Outcome
from evalreport.tracking.output.replacing import SUMMARY_MARK


def junit(outcomes: Sequence[Outcome]) -> bytes:
    """The file for `--junit`."""
    suites = Element("testsuites", name="evalreport")
    suites.extend([_suite(outcome) for outcome in outcomes])
    _count(suites)
    del suites.attrib["skipped"]  # Jenkins' schema allows it on a suite only
    indent(suites)
    text = f'<?xml version="1.0" encoding="utf-8"?>\n{SUMMARY_MARK}\n{tostring(suites, encoding="unicode")}\n'
    return legible(text).encode(errors="backslashreplace")  # XML has no way to hold most control characters


def _suite(outcome: Outcome) -> Element:
    name, seconds = outcome.name or outcome.config.name, f"{outcome.seconds:.3f}"
    suite = Element("testsuite", name=name, time=seconds)
    report = SubElement(suite, "testcase", classname=name, name="report", time=seconds)
    if outcome.failure:  # its message may quote a cell or a path
        cause = outcome.failure.cause
        SubElement(report, "error", message=cause).text = f"{cause} The log has the details."
    for gate in outcome.results.gates if outcome.results else []:
        case = SubElement(suite, "testcase", classname=name, name=_case_name(gate), time="0")
        tag = {"passed": "system-out", "failed": "failure", "not compared": "skipped"}[gate.status]
        SubElement(case, tag, {} if gate.status == "passed" else {"message": gate.message}).text = gate.message
    _count(suite)
    return suite


def _case_name(gate: GateResult) -> str:
    """It holds no measured value, since CI systems follow a case from run to run by its name."""
    rule = f"against {gate.against}, margin" if gate.against else gate.rule
    limit = "" if gate.limit is None or gate.rule == "usual_rows" else f" {gate.limit:.12g}"
    parts = [
        f"{f'{gate.model}: ' if gate.model else ''}{gate.metric} {rule}{limit}",
        gate.label is not None and f"class {gate.label}",
        gate.slice and " = ".join(filter(None, [gate.slice.column, gate.slice.value])),
        gate.on_bound and "on the bound",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def _count(element: Element) -> None:
    for attribute, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
