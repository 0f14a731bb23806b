"""skore's metrics, confusion matrix and curves. It has no file export, so its notebook views are joined."""

from inputs import OUT, SOURCE, iris_split, truth_and_probabilities
from pass_through import PassThrough
from sklearn.linear_model import LogisticRegression
from skore import EstimatorReport

if SOURCE == "iris":
    rows = dict(zip(["X_train", "X_test", "y_train", "y_test"], iris_split(), strict=True))
    overview = report = EstimatorReport(LogisticRegression(max_iter=1000), **rows)
else:
    truth, probabilities = truth_and_probabilities()
    positive = 1 if probabilities.shape[1] == 2 else None
    model = PassThrough().fit(probabilities, truth)
    report = EstimatorReport(model, X_test=probabilities, y_test=truth, pos_label=positive)
    overview = report.metrics.summarize()
views = overview, report.metrics.confusion_matrix(), report.metrics.roc(), report.metrics.precision_recall()
OUT.write_text("\n".join(view._repr_html_() for view in views), encoding="utf-8")
