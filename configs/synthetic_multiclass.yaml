# Generated data with four classes of unequal size. Each class gets its own ROC, gain and lift curve.
title: Synthetic data, four classes
dataset:
  name: make_classification
  params: {n_samples: 2000, n_informative: 10, n_classes: 4, weights: [0.4, 0.3, 0.2, 0.1], random_state: 42}
models: [logistic_regression, svm]       # a list of short names will do
split: {test_size: 0.3}
metrics: [f1_macro, accuracy, roc_auc, top_2_accuracy]
