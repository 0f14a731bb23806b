"""sklearn-evaluation's report, with its gain and lift charts where it has them."""

from inputs import OUT, truth_and_probabilities
from matplotlib import pyplot
from sklearn_evaluation import ClassifierEvaluator, plot
from sklearn_evaluation.report.serialize import figure2html

truth, probabilities = truth_and_probabilities()
predicted = probabilities.argmax(axis=1)
axes = [plot.ClassificationReport.from_raw_data(truth, predicted).ax_]
for draw in (plot.cumulative_gain, plot.lift_curve) if probabilities.shape[1] == 2 else ():
    axes.append(draw(truth, probabilities, ax=pyplot.figure().gca()))
parts = [f"{{{{e.{name}()}}}}" for name in ("confusion_matrix", "roc", "precision_recall")]
parts += [figure2html(axis.figure) for axis in axes]
ClassifierEvaluator(y_true=truth, y_pred=predicted, y_score=probabilities).make_report("\n".join(parts)).save(str(OUT))
