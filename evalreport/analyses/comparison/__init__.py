"""Paired tests. They follow the gates, so that the refits which those spend serve every pair."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=50, shows="Paired differences between the models", requires=("gates",), is_essential=True)
