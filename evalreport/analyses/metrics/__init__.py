"""The table of metrics."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(
    place=40, shows="The leaderboard: every listed metric for every model, with intervals", is_essential=True
)
