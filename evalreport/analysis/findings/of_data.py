"""Checks of the rows, the columns and the split."""

import numpy as np

from evalreport.analysis.findings.alarms import Alarms
from evalreport.analysis.study import Study
from evalreport.formats import listing, percent, plural, shorten
from evalreport.results import Results


def _columns(names: list[str]) -> str:
    return f"The column{'s' * (len(names) > 1)} {listing([f'“{shorten(name)}”' for name in names])}"


def _has_trained(results: Results) -> bool:
    return any(model.kind == "trained" for model in results.models.values())


def leakage(study: Study, results: Results) -> Alarms:
    if leaks := study.predictions.leaks:
        verb = "each predict" if len(leaks) > 1 else "alone predicts"
        yield "critical", f"{_columns(leaks)} {verb} {results.data.target} almost perfectly.", None


def duplicate_rows(study: Study, results: Results) -> Alarms:
    count = study.predictions.duplicates
    if count >= max(5, 0.01 * results.rows):
        share = percent(count / results.rows)
        message = f"{count:,} of the test rows ({share}) also occur among the training rows, which flatters the scores."
        yield "critical" if count >= 0.2 * results.rows else "warning", message, None


def identifier_feature(study: Study, results: Results) -> Alarms:
    names = [column.name for column in results.data.columns if column.identifier and not column.left_out]
    if names and _has_trained(results):
        look = "look like identifiers, and were" if len(names) > 1 else "looks like an identifier, and was"
        yield "warning", f"{_columns(names)} {look} used for training.", None


def ungrouped_rows(study: Study, results: Results) -> Alarms:
    names = [column.name for column in results.data.columns if column.repeats]
    if names and results.data.group is None and results.data.time is None and _has_trained(results):
        message = f"Rows that share a value of “{shorten(names[0])}” can fall on both sides of the split."
        yield "warning", f"{message} That flatters a model that is meant for new ones.", None


def few_rows(study: Study, results: Results) -> Alarms:
    support = sorted(zip(results.support, results.classes, strict=True))
    rare = [f"“{shorten(results.labels.get(label, label))}” ({rows})" for rows, label in support if rows < 10]
    groups = study.predictions.sample.group
    if results.rows < 50:
        yield "warning", f"The test set has only {plural(results.rows, 'row')}, so the intervals are wide.", None
    elif rare:
        yield "warning", f"There are fewer than 10 test rows of {listing(rare)}, too few to judge by.", None
    elif groups is not None and (count := np.count_nonzero(np.bincount(groups))) < 10:
        yield "warning", f"The test rows come from only {count} of the groups, so the intervals are wide.", None


def rows_dropped(study: Study, results: Results) -> Alarms:
    if dropped := {reason: count for reason, count in results.data.dropped.items() if count}:
        count = sum(dropped.values())
        share = count / (count + results.data.rows)
        reasons = listing([f"{rows:,} with {reason}" for reason, rows in dropped.items()])
        message = f"{plural(count, 'row')} ({percent(share)}) {'was' if count == 1 else 'were'} left out: {reasons}."
        yield "warning" if share >= 0.05 else "note", message, None
