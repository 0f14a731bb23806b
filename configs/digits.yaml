# Handwritten zeros against ones. The report is on a held-out quarter of the pictures,
# and the other three quarters are cross-validated as a second opinion.
title: Handwritten digits, 0 against 1
dataset:
  name: digits
  params: {n_class: 2}                   # passed to scikit-learn's load_digits
model: logistic_regression
split: {test_size: 0.25, folds: 10}
metrics: [accuracy, precision, recall, f1, roc_auc]
