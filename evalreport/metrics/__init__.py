"""Counts, rankings, formulas, intervals and paired tests, in NumPy."""

from evalreport.metrics.expansion import Undefined
from evalreport.metrics.measure import estimate, point_value
from evalreport.metrics.names import Metric, choose_metrics, find_metric
from evalreport.metrics.scored import Scored
from evalreport.metrics.thresholds import choose_threshold

__all__ = [
    "Metric",
    "Scored",
    "Undefined",
    "choose_metrics",
    "choose_threshold",
    "estimate",
    "find_metric",
    "point_value",
]
