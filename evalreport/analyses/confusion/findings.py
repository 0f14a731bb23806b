"""Checks of predicted labels."""

import numpy as np

from evalreport.analyses.checks import IRRELEVANT, Alarm, Alarms, Check
from evalreport.analyses.confusion import Confusions
from evalreport.analyses.context import Context
from evalreport.core.display import percent, plural, shorten
from evalreport.results.envelope import Results


def invalid_answers(context: Context, results: Results) -> Alarms:
    for model in results.of(Confusions).unanswered:
        scored = context.scored[model]
        share = float(np.mean(scored.predicted == scored.n_classes))
        rows = f"{plural(round(share * results.rows), 'row')} ({percent(share)})"
        message = f"In {rows}, the answer of {shorten(model)} is none of the classes."
        yield Alarm("warning", message, model, [context.dataset.models[model].predicted or ""])


def _lacks_given_labels(context: Context) -> str | None:
    return None if any(model.predicted for model in context.dataset.models.values()) else IRRELEVANT


CHECKS = {
    "invalid_answers": Check(
        120,
        "answers outside the classes",
        "Some predicted labels are none of the classes.",
        "They count as wrong. If such a label is a class without rows, list every class in dataset.classes.",
        invalid_answers,
        _lacks_given_labels,
    ),
}
