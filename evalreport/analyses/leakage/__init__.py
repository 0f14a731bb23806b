"""Ways in which the answer reaches a model that real use would not allow."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=200)
