"""Precision-recall curves."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=110, shows="Precision-recall curves", needs=("ranking",), requires=("curves",))
