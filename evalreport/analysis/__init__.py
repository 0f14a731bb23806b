"""`Predictions` to `Results`: a file for each part of the report."""

from evalreport.analysis.assembly import analyse

__all__ = ["analyse"]
