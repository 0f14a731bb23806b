"""Tables with a row for each model and case."""

from dataclasses import dataclass

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.columns.roles.identifiers import is_named_as_identifier
from evalreport.config.schema import MOST_MODELS
from evalreport.core.rows import Codes
from evalreport.scaffold.survey import Survey

_FEWEST_CASES = 8
_LEAST_FILLED = 0.9  # of the pairs of a model and a case, the share that must have a row


@dataclass(frozen=True)
class LongTable:
    """The columns that tell a table's rows apart."""

    case: str
    model: str | None  # None where it takes several columns to name a model


def find_long_table(survey: Survey, names: list[str], strata: Codes) -> LongTable | None:
    """Of some columns, one whose values each have one truth, and one that gives each of those a row of its own."""
    written = {name: survey.columns.written(name) for name in names if _may_be_key(survey, name)}
    written = {name: column for name, column in written.items() if column.codes.min() >= 0}
    cases = [name for name, column in written.items() if _names_cases(column, strata)]
    cases.sort(key=lambda name: (not _identifies(survey, name), -len(written[name].texts)))
    models = [name for name, column in written.items() if 2 <= len(column.texts) < MOST_MODELS]
    for case in cases[:3]:
        for model in (name for name in models if name != case):
            if _fill_a_grid(written[case], written[model]):
                return LongTable(case, model)
    is_repeated = cases and _identifies(survey, cases[0]) and np.ptp(written[cases[0]].counts) == 0
    return LongTable(cases[0], None) if is_repeated else None


def _may_be_key(survey: Survey, name: str) -> bool:
    column = survey.typed.get(name)
    if column is None or column.kind == "date":
        return False
    if isinstance(column.values, Distinct):
        return True
    first = np.asarray(column.values[: 20 * MOST_MODELS], np.float64)
    return not (first % 1).any() or len(np.unique(first)) < MOST_MODELS


def _identifies(survey: Survey, name: str) -> bool:
    return survey.described[name].identifier or is_named_as_identifier(name)


def _names_cases(column: Distinct, strata: Codes) -> bool:
    if not _FEWEST_CASES <= len(column.texts) <= len(strata) / (2 * _LEAST_FILLED):
        return False
    of_case = np.empty(len(column.texts), strata.dtype)
    of_case[column.codes] = strata
    return bool((of_case[column.codes] == strata).all())


def _fill_a_grid(cases: Distinct, models: Distinct) -> bool:
    rows, cells = len(cases.codes), len(cases.texts) * len(models.texts)
    if not _LEAST_FILLED * cells <= rows <= cells:
        return False
    return bool(np.bincount(cases.codes.astype(np.int64) * len(models.texts) + models.codes).max() == 1)
