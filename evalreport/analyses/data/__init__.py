"""The dataset in figures."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=210, shows="Size, class balance, missing cells, and what was left out or assumed")
