# A random forest on a CSV file. The data's credit is in data/README.md.
title: Diabetes progression
description: >-
  All 442 patients have diabetes. The model predicts whose disease had progressed more than the
  study's median after one year. Data: Efron, Hastie, Johnstone and Tibshirani (2004).
dataset:
  # For a file of your own, change these two lines, or let `evalreport init FILE --target COLUMN` write the config.
  path: data/diabetes.csv                # relative to this file
  target: progression_above_median       # yes or no; for other pairs of classes, add `positive: CLASS`
model: random_forest
split: {test_size: 0.33}
seed: 42
metrics: [roc_auc, accuracy, precision, recall, f1]
