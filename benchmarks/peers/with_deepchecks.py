"""The checks of Deepchecks that score a classifier."""

import pandas as pd
from deepchecks.tabular import Dataset, Suite, checks
from inputs import OUT, truth_and_probabilities
from pass_through import PassThrough

truth, probabilities = truth_and_probabilities()
dataset = Dataset(pd.DataFrame(probabilities).add_prefix("p").assign(truth=truth), label="truth", cat_features=[])
kinds = checks.SingleDatasetPerformance, checks.ConfusionMatrixReport, checks.RocReport, checks.CalibrationScore
suite = Suite("Evaluation", *(kind(n_samples=len(truth)) for kind in kinds))
result = suite.run(dataset, model=PassThrough().fit(probabilities, truth), feature_importance_timeout=0)
OUT.unlink(missing_ok=True)
result.save_as_html(str(OUT))
