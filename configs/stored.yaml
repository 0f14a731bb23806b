# Nothing is trained: two columns of the file already hold each model's probability of a bad loan.
title: Two loan scores compared
description: "Scores for 1,500 loans from the credit_data table of R's modeldata package (MIT licence)."
dataset: {path: data/credit_scores.csv, target: Status, positive: bad}
models:
  scorecard: {probability: scorecard}
  boosted: {probability: boosted}
metrics: [roc_auc, lift_at_10, recall, precision, brier]
threshold: 0.3
slices: [Job]
gates:                                   # a failed gate exits with status 3
  - {metric: roc_auc, min: 0.8}
