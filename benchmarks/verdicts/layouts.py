"""A classifier's answers, laid out as various tools and habits save them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

CLASS_NAMES = {
    2: [["0", "1"], ["no", "yes"], ["False", "True"], ["ham", "spam"], ["Bad", "Good"], ["1", "2"]],
    3: [["0", "1", "2"], ["cat", "dog", "fox"], ["high", "low", "medium"]],
    5: [["0", "1", "2", "3", "4"], ["1", "2", "3", "4", "5"], ["arts", "law", "science", "sport", "world news"]],
}


@dataclass
class Answers:
    """The truth, and one model's logits."""

    names: list[str]
    truth: np.ndarray
    logits: np.ndarray

    @classmethod
    def draw(cls, rng: np.random.Generator, classes: int, rows: int | None = None) -> "Answers":
        """From weak to strong, from balanced to lopsided, and from timid to overconfident."""
        rows = rows or int(rng.choice([60, 200, 1000]))
        shares = rng.dirichlet(np.full(classes, 3.0)) * 0.9 + 0.1 / classes
        truth = rng.permutation(
            np.r_[np.arange(3 * classes) % classes, rng.choice(classes, rows - 3 * classes, p=shares)]
        )
        strength = rng.uniform(0.6, 2.2)
        signal = rng.normal(size=(rows, classes)) + strength * np.eye(classes)[truth]
        logits = (strength * signal + np.log(shares)) * rng.choice([0.7, 1.0, 1.0, 1.5])  # calibrated at 1
        return cls(CLASS_NAMES[classes][rng.integers(len(CLASS_NAMES[classes]))], truth, logits)

    @property
    def p(self) -> np.ndarray:
        return softmax(self.logits, axis=1)

    @property
    def y(self) -> np.ndarray:
        return np.array(self.names)[self.truth]

    @property
    def best(self) -> np.ndarray:
        return self.logits.argmax(axis=1)

    @property
    def said(self) -> np.ndarray:
        return np.array(self.names)[self.best]

    @property
    def sure(self) -> np.ndarray:
        return self.p.max(axis=1)

    def each(self, pattern: str, values: np.ndarray | None = None) -> dict:
        """A column for each class, named by its label or its place."""
        values = self.p if values is None else values
        return {pattern.format(label=name, at=at): values[:, at] for at, name in enumerate(self.names)}

    def pairs(self, label: str, value: str) -> list:
        """For each row, its labels with their probabilities, likeliest first."""
        return [[{label: self.names[at], value: row[at]} for at in np.argsort(-row)] for row in self.p]


@dataclass(frozen=True)
class Layout:
    """The columns of predictions beside the target `y`."""

    columns: Callable[[Answers], dict]
    suffix: str = "csv"
    gives: str = "probabilities"  # or a `confidence`, `scores` or `labels`
    most_classes: int = 5
    truth: Callable[[Answers], np.ndarray] = lambda it: it.y


def write(columns: dict, path: Path) -> None:
    """Save a table in the format that its suffix names."""
    frame = pd.DataFrame(columns)
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in frame.to_dict("records")))
    elif path.suffix == ".parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, index=False)


def _spark(values: np.ndarray, absent: dict) -> list:
    return [{"type": 1, **absent, "values": row} for row in values.tolist()]


def _weka(it: Answers, codes: np.ndarray) -> np.ndarray:
    return np.array([f"{at + 1}:{name}" for at, name in enumerate(it.names)])[codes]


def _sorted(it: Answers) -> dict:
    order = np.argsort(-it.p, axis=1)
    return {"labels": np.array(it.names)[order].tolist(), "scores": np.take_along_axis(it.p, order, 1).tolist()}


def _places(it: Answers) -> np.ndarray:
    return it.truth


LAYOUTS = {
    "PyCaret": Layout(lambda it: {"prediction_label": it.said, "prediction_score": it.sure}, gives="confidence"),
    "PyCaret, raw scores": Layout(lambda it: {"prediction_label": it.said, **it.each("prediction_score_{label}")}),
    "Transformers pipeline": Layout(lambda it: {"label": it.said, "score": it.sure}, "jsonl", "confidence"),
    "Transformers, default labels": Layout(
        lambda it: {"label": [f"LABEL_{at}" for at in it.best], "score": it.sure}, "jsonl", "confidence", truth=_places
    ),
    "Transformers, all scores": Layout(lambda it: {"output": it.pairs("label", "score")}, "jsonl"),
    "Transformers, printed": Layout(
        lambda it: {"result": [str(json.loads(json.dumps(row))) for row in it.pairs("label", "score")]}
    ),
    "Transformers, zero-shot": Layout(_sorted, "jsonl"),
    "Lists of logits": Layout(lambda it: {"logits": it.logits.tolist()}, "parquet"),
    "Columns of logits": Layout(lambda it: it.each("logit_{at}", it.logits)),
    "Log-probabilities": Layout(lambda it: it.each("out_{label}", np.log(it.p))),
    "Weka": Layout(
        lambda it: {
            "predicted": _weka(it, it.best),
            "error": np.where(it.best == it.truth, "", "+"),
            "prediction": it.sure,
        },
        gives="confidence",
        truth=lambda it: _weka(it, it.truth),
    ),
    "SageMaker Autopilot": Layout(
        lambda it: {
            "predicted_label": it.said,
            "probability": it.sure,
            "probabilities": [str(row) for row in it.p[:, ::-1].tolist()],
            "labels": str(it.names[::-1]),
        }
    ),
    "SageMaker, label and probability": Layout(
        lambda it: {"predicted_label": it.said, "probability": it.p[:, 0]}, most_classes=2
    ),
    "Ludwig": Layout(
        lambda it: {
            "y_probabilities": list(map(str, it.p)),
            "y_predictions": it.said,
            **it.each("y_probabilities_{label}"),
            "y_probability": it.sure,
        }
    ),
    "Spark, as text": Layout(
        lambda it: {
            "rawPrediction": [json.dumps(row, separators=",:") for row in it.logits.tolist()],
            "probability": [json.dumps(row, separators=",:") for row in it.p.tolist()],
            "prediction": it.best * 1.0,
        },
        truth=lambda it: it.truth * 1.0,
    ),
    "Spark, in Parquet": Layout(
        lambda it: {"probability": _spark(it.p, {"size": None, "indices": None}), "prediction": it.best * 1.0},
        "parquet",
        truth=lambda it: it.truth * 1.0,
    ),
    "Spark, in JSON": Layout(
        lambda it: {"rawPrediction": _spark(it.logits, {}), "probability": _spark(it.p, {}), "prediction": it.best},
        "jsonl",
        truth=_places,
    ),
    "KNIME": Layout(lambda it: {**it.each("P (y={label})"), "Prediction (y)": it.said}),
    "KNIME, one class": Layout(
        lambda it: {f"P (y={it.names[0]})": it.p[:, 0], "Prediction (y)": it.said}, most_classes=2
    ),
    "H2O": Layout(lambda it: {"predict": it.said, **it.each("p{label}" if it.names[0].isdigit() else "{label}")}),
    "tidymodels": Layout(lambda it: {".pred_class": it.said, **it.each(".pred_{label}")}),
    "caret": Layout(lambda it: {"pred": it.said, **it.each("X{label}" if it.names[0].isdigit() else "{label}")}),
    "mlr3": Layout(lambda it: {"response": it.said, **it.each("prob.{label}")}),
    "Azure ML": Layout(lambda it: {**it.each('Scored Probabilities for Class "{label}"'), "Scored Labels": it.said}),
    "Azure ML, two classes": Layout(
        lambda it: {"Scored Labels": it.said, "Scored Probabilities": it.p[:, 1]}, most_classes=2
    ),
    "AutoGluon": Layout(lambda it: it.each("{label}")),
    "BigQuery ML": Layout(lambda it: {"predicted_y": it.said, "predicted_y_probs": it.pairs("label", "prob")}, "jsonl"),
    "Vertex AI": Layout(
        lambda it: {"predicted_y": [{"classes": it.names, "scores": row} for row in it.p.tolist()]}, "parquet"
    ),
    "RapidMiner": Layout(lambda it: {**it.each("confidence({label})"), "prediction(y)": it.said}),
    "Orange": Layout(lambda it: {"Tree": it.said, **it.each("Tree ({label})")}),
    "DataRobot": Layout(lambda it: {**it.each("y_{label}_PREDICTION"), "y_PREDICTION": it.said, "THRESHOLD": 0.5}),
    "SAS": Layout(lambda it: {"F_y": it.y, "I_y": it.said, **it.each("P_y{label}")}),
    "fastText": Layout(
        lambda it: {"label": [f"__label__{name}".replace(" ", "_") for name in it.said], "prob": it.sure + 1e-5},
        gives="confidence",
        truth=lambda it: np.char.replace(it.y, " ", "_"),
    ),
    "Objects by label": Layout(
        lambda it: {"output_probability": [str(dict(zip(it.names, row, strict=True))) for row in it.p.tolist()]}
    ),
    "NumPy's printed arrays": Layout(lambda it: {"proba": list(map(str, it.p))}),
    "A frame of predict_proba": Layout(lambda it: it.each("{at}")),
    "Out-of-fold probabilities": Layout(lambda it: {"oof": it.p[:, 1]}, most_classes=2),
    "A probability named after its model": Layout(lambda it: {"xgb": it.p[:, 1]}, most_classes=2),
    "A decision function": Layout(
        lambda it: {"decision_function": it.logits[:, 1] - it.logits[:, 0]}, gives="scores", most_classes=2
    ),
    "Labels alone": Layout(lambda it: {"y_pred": it.said}, gives="labels"),
}
