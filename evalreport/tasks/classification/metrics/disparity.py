"""Measures of how far a rate differs between the values of a column, as fairlearn defines them."""

from evalreport.stats.metric import Disparity

DISPARITIES = {
    "demographic_parity_ratio": Disparity(
        "demographic parity ratio",
        "The lowest share flagged among a column's values, over the highest.",
        "min selection rate / max selection rate",
        ("selection_rate",),
        is_ratio=True,
    ),
    "demographic_parity_difference": Disparity(
        "demographic parity difference",
        "The widest gap in the share flagged between a column's values.",
        "max selection rate − min selection rate",
        ("selection_rate",),
    ),
    "equal_opportunity_difference": Disparity(
        "equal opportunity difference",
        "The widest gap in recall between a column's values.",
        "max recall − min recall",
        ("false_negative_rate",),
    ),
    "equalized_odds_difference": Disparity(
        "equalized odds difference",
        "The wider of the gaps in recall and in false positive rate between a column's values.",
        "max(gap in recall, gap in false positive rate)",
        ("false_negative_rate", "false_positive_rate"),
    ),
}
