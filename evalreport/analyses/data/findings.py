"""Checks of how many rows there are, and which."""

import numpy as np

from evalreport.analyses.checks import IRRELEVANT, Alarm, Alarms, Check
from evalreport.analyses.context import Context
from evalreport.core.display import listing, number, percent, plural, shorten
from evalreport.results.envelope import Results


def few_rows(context: Context, results: Results) -> Alarms:
    support = sorted(zip(results.support, results.classes, strict=True))
    rare = [f"“{shorten(results.labels.get(label, label))}” ({rows})" for rows, label in support if rows < 10]
    groups = context.predictions.sample.group
    if results.rows < 50:
        yield Alarm("warning", f"The test set has only {plural(results.rows, 'row')}, so the intervals are wide.")
    elif rare:
        yield Alarm("warning", f"There are fewer than 10 test rows of {listing(rare)}, too few to judge by.")
    elif groups is not None and (count := np.count_nonzero(np.bincount(groups))) < 10:
        message = f"The test rows come from only {count} of the groups, so the intervals are wide."
        yield Alarm("warning", message, advice="Decide from the intervals. Only more groups will narrow them.")


def rows_dropped(context: Context, results: Results) -> Alarms:
    data = results.data
    if count := sum(data.dropped.values()):
        share, of_test = count / (count + data.rows), data.dropped_test / (data.dropped_test + results.rows)
        reasons = listing([f"{rows:,} with {reason}" for reason, rows in data.dropped.items()])
        message = f"{plural(count, 'row')} ({percent(share)}) {'was' if count == 1 else 'were'} left out: {reasons}."
        if data.dropped_test:
            message += f" That takes {data.dropped_test:,} of the test rows ({percent(of_test)})."
        advice = None
        if data.join and data.join.compared and not data.join.imbalances:
            advice = (
                f"No plain difference from the others shows in the {plural(data.join.compared, 'column')} compared."
            )
        yield Alarm("warning" if max(share, of_test) >= 0.05 else "note", message, advice=advice)


def selective_labels(context: Context, results: Results) -> Alarms:
    join = results.data.join
    if join and join.imbalances:
        columns, first = [each.column for each in join.imbalances], join.imbalances[0]
        names = listing(f"“{shorten(name)}”" for name in columns)
        message = f"The rows that are scored differ from those that {shorten(join.source)} leaves out, in {names}."
        if first.means:
            scored, others = map(number, first.means)
            message += f" The mean of “{shorten(first.column)}” is {scored} in the former and {others} in the latter."
        yield Alarm("warning", message, columns=columns)


def _lacks_unmatched_rows(context: Context) -> str | None:
    join = context.dataset.info.join
    if join is None or join.compared:
        return IRRELEVANT if join is None else None
    return "too few rows are without a match" if join.unmatched else IRRELEVANT


CHECKS = {
    "few_rows": Check(
        160,
        "too few rows",
        "There are fewer than 50 test rows, 10 of some class, or 10 groups.",
        "Decide from the intervals, not the estimates. Only more test rows will narrow them.",
        few_rows,
    ),
    "rows_dropped": Check(
        170,
        "rows left out",
        "Rows of the data were left out. From 5% of all rows, or of the test rows, it is a warning.",
        "Check that these rows are like the others; if not, the scores do not speak for them.",
        rows_dropped,
    ),
    "selective_labels": Check(
        165,
        "labelled rows that are unlike the rest",
        "After a join, the rows that can be scored plainly differ from the others, in a prediction or another column.",
        "The scores speak only for rows like the labelled ones. Label a random sample of the rest.",
        selective_labels,
        _lacks_unmatched_rows,
    ),
}
