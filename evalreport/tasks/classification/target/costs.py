"""What a mistake costs in each row."""

from dataclasses import replace

import numpy as np

from evalreport.columns.kinds.inference import Columns
from evalreport.config.threshold import LARGEST_COST, Costs
from evalreport.core.rows import Floats
from evalreport.core.spelling import quoted
from evalreport.tallies.sample import ClassSample


def priced(sample: ClassSample, costs: Costs, columns: Columns) -> ClassSample:
    """Rows of two classes with their costs. A negative row can only be a false alarm, and a positive one a miss."""
    first, second = (costs.false_positive, costs.false_negative)[:: 1 if sample.positive == 1 else -1]
    if not (isinstance(first, str) or isinstance(second, str)):
        return replace(sample, prices=(first, second))
    of_first, of_second = (
        _read(columns, cost, sample, code) if isinstance(cost, str) else cost
        for code, cost in enumerate((first, second))
    )
    return replace(sample, stake=np.where(sample.truth == 0, of_first, of_second) + 0.0)  # without a negative zero


def _read(columns: Columns, written: str, sample: ClassSample, code: int) -> Floats:
    """A column of costs. Only the rows of one class can make its mistake, so the others may leave it empty."""
    name = columns.table.name(written)
    costs = columns.numbers(name)
    if (unfit := (sample.truth == code) & ~((costs >= 0) & (costs <= LARGEST_COST))).any():
        row, mistake = int(unfit.argmax()), "a miss" if code == sample.positive else "a false alarm"
        if np.isnan(costs[row]):
            need = f"Every row of class {quoted(sample.names[code])} needs the cost of {mistake}"
            problem = f"has no cost in this row. {need}: fill it in, with 0 if it costs nothing."
        else:
            problem = f"holds {costs[row]:.10g}, but the cost of {mistake} cannot be negative or infinite."
            problem += " Give what the mistake loses against the right answer, or 0."
        raise columns.table.error(row, name, problem)
    return costs
