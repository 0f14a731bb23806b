"""The Python API."""

from evalreport.api.report import Report
from evalreport.api.running import evaluate, run

__all__ = ["Report", "evaluate", "run"]
