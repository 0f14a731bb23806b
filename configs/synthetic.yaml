# Generated data with two classes, for a look at gain and lift.
title: Synthetic data, two classes
dataset:
  name: make_classification              # params go to scikit-learn's function of that name
  params: {n_samples: 1000, n_features: 20, n_informative: 10, n_redundant: 5, random_state: 42}
model: logistic_regression
split: {test_size: 0.25}
metrics: [roc_auc, accuracy, gain_at_30, lift_at_10]   # 30 and 10 are per cents of the rows
