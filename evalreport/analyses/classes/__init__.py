"""The table of classes."""

from evalreport.protocols.analysis import Analysis

CLASS_METRICS = {"precision": "Precision", "recall": "Recall", "f1": "F1", "specificity": "Specificity"}

ANALYSIS = Analysis(
    place=80,
    shows="Precision, recall, F1 and specificity for each class",
    needs=("confusion",),
    requires=("confusion",),
)
