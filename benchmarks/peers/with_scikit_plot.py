"""scikit-plot's pictures. It makes no report."""

from inputs import OUT, truth_and_probabilities
from scikitplot import metrics

truth, probabilities = truth_and_probabilities()
drawings = [metrics.plot_roc, metrics.plot_precision_recall]
drawings += [metrics.plot_cumulative_gain, metrics.plot_lift_curve] if probabilities.shape[1] == 2 else []
axes = [metrics.plot_confusion_matrix(truth, probabilities.argmax(axis=1))]
for number, axis in enumerate(axes + [draw(truth, probabilities) for draw in drawings]):
    axis.figure.savefig(OUT.with_suffix(f".{number}.png"))
