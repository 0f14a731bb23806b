# From a table to a model in use:  evalreport run configs/churn.yaml --export models
title: Which customers should get an offer to stay?
description: "Made-up telephone customers, from the mlc_churn table of R's modeldata package (MIT licence)."
dataset: {path: data/churn.csv, target: churn, positive: "yes", id: customer, categorical: [area_code]}
models:
  linear:
    steps:                               # between the preprocessing and the model, inside each fold
      - type: sklearn.feature_selection.SelectKBest
        search: {k: [6, 12, 24]}
    type: logistic_regression
  boosting:
    type: gradient_boosting
    params: {max_iter: 60, monotonic_cst: {number_customer_service_calls: 1}}
    calibrate: sigmoid
threshold:                               # a wasted offer costs 50, and a lost customer a year's bills
  costs: {false_positive: 50, false_negative: annual_value}
