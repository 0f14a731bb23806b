"""What a task can provide and an analysis can need, each with the formulas that read it.

| Tally | A task that provides it promises |
|---|---|
| `ranking` | `parts` and `flattened` are two-class `ClassScored`s, and it has `roc_auc` and `average_precision`. |
| `confusion` | Each row has one class, so its `Scored` is a `ClassScored`, with the metrics of labels. |
| `probability` | The same, with the metrics of calibration. |

A model may still lack what a tally is made from: `Output.meets` tells.
"""
