"""Gain and lift."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(
    place=120, shows="Cumulative gain and lift, with a decile table", needs=("ranking",), requires=("curves",)
)
