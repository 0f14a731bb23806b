# A real table with mixed columns and gaps: which model, at which threshold, and where does it fail?
title: Which loans will go bad?
description: "Consumer loans from the credit_data table of R's modeldata package (MIT licence)."
dataset: {path: data/credit.csv, target: Status, positive: bad}
models:
  linear: logistic_regression
  forest: random_forest
  boosting: gradient_boosting
metrics: [cost, roc_auc, average_precision, recall, precision]
threshold:                               # chosen inside the training rows of each fold
  costs: {false_positive: 1, false_negative: 5}
slices: [Job, Home]
