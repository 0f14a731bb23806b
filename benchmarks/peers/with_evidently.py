"""Evidently's classification preset."""

import evidently as ev
import pandas as pd
from evidently.presets import ClassificationPreset
from inputs import OUT, truth_and_probabilities

truth, probabilities = truth_and_probabilities()
if probabilities.shape[1] == 2:
    table = pd.DataFrame({"truth": truth, "p": probabilities[:, 1]})
    task = ev.BinaryClassification(target="truth", prediction_probas="p", pos_label=1)
else:
    names = pd.Index([f"c{label}" for label in range(probabilities.shape[1])])
    table = pd.DataFrame(probabilities, columns=names).assign(truth=names[truth])
    task = ev.MulticlassClassification(target="truth", prediction_probas=list(names))
dataset = ev.Dataset.from_pandas(table, data_definition=ev.DataDefinition(classification=[task]))
ev.Report([ClassificationPreset()]).run(dataset).save_html(str(OUT))
