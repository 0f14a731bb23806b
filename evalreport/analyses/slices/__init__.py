"""Metrics within slices, and the gaps and weaknesses among them."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(
    place=140, shows="The metrics within each value of the `slices` columns", requires=("metrics",), is_essential=True
)
