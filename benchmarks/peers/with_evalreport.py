"""Our side of the race with rapidstats: ROC AUC and average precision with intervals. It writes the call's seconds."""

import time

from inputs import OUT, truth_and_probabilities

from evalreport import evaluate

truth, probabilities = truth_and_probabilities()
start = time.perf_counter()
table = evaluate(truth, probability=probabilities[:, 1], metrics=["roc_auc", "average_precision"]).metrics
OUT.write_text(str(time.perf_counter() - start))
