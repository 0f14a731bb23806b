"""rapidstats' bootstrap interval of ROC AUC, with its default of 1,000 resamples. It writes the call's seconds."""

import time

import rapidstats
from inputs import OUT, truth_and_probabilities

truth, probabilities = truth_and_probabilities()
start = time.perf_counter()
rapidstats.Bootstrap(seed=0).roc_auc(truth, probabilities[:, 1])
OUT.write_text(str(time.perf_counter() - start))
