"""The answer."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(
    place=10,
    shows="The answer: which model, how good, how sure, and what to worry about",
    requires=("comparison", "confusion", "threshold"),
)
