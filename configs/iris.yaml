# Three species of iris, told apart by four measurements. Run it with:
#   evalreport run configs/iris.yaml
title: Iris species
dataset: iris                            # built in; `evalreport list` shows the others
model: logistic_regression               # scored by 5-fold cross-validation unless `split` says otherwise
metrics: [accuracy, f1_macro, roc_auc]   # optional; the first one leads the report
