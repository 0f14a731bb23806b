"""The section on earlier runs, which `tracking` compares."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=30, shows="The change since the last run and since the reference, and the trend")
