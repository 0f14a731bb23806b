# All ten digits. Three models are scored on the same folds and compared in pairs.
title: Handwritten digits, three models
dataset: digits
models:                                  # a name of your choice: a short model name, or a mapping
  linear: logistic_regression
  forest: random_forest
  neighbours: {type: knn, params: {n_neighbors: 3}}
metrics: [accuracy, f1_macro, roc_auc, log_loss]
