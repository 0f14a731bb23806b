"""Each row has one of some classes."""

from evalreport.tasks.classification.task import Classification

TASK = Classification
