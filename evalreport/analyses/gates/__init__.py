"""The paired gates, which need the rows, and the section on all gates."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=20, shows="Each gate, and whether it passed", requires=("slices",), is_essential=True)
