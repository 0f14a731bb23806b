# A report in a house style: a logo, colours, a footer and a section of one's own. docs/templates.md explains the folder.
title: Tumour screening model
dataset: breast_cancer
model: logistic_regression
metrics: [recall, precision, roc_auc]
template: branding/                      # relative to this file
sections: [summary, sign_off, metrics, confusion, roc, precision_recall, reproduce]   # sign_off is the folder's own
