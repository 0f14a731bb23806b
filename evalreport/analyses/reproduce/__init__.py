"""What it takes to make the report again."""

from evalreport.protocols.analysis import Analysis

ANALYSIS = Analysis(place=220, shows="The models, config, seed, versions and data fingerprint")
