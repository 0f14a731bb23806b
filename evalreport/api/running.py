"""`run` takes a config, and `evaluate` builds one from arrays."""

import inspect
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Never

from threadpoolctl import threadpool_limits

from evalreport import pipeline
from evalreport.api.arrays import Arrays
from evalreport.api.report import Report
from evalreport.config import Config
from evalreport.config.origin import Origin
from evalreport.config.parsing import read_values
from evalreport.config.schema import STORED_KEYS
from evalreport.core.errors import ConfigError, did_you_mean
from evalreport.core.rows import MetricSpec
from evalreport.validation import load_config
from evalreport.workers import Workers

# What other libraries call our arguments.
_OTHER_NAMES = {
    "truth": ("y", "y_true", "y_test", "target", "actual"),
    "predicted": ("y_pred", "pred", "predictions"),
    "probability": ("y_prob", "y_proba", "y_probas", "y_pred_proba", "proba"),
    "score": ("y_score",),
    "logits": ("logit", "y_logits"),
    "features": ("x", "x_test", "data"),
    "model": ("estimator", "classifier", "clf"),
    "positive": ("pos_label",),
    "weight": ("sample_weight",),
    "labels": ("target_names", "display_labels", "class_names"),
    "metrics": ("scoring",),
    "split": ("cv", "test_size", "folds"),
    "seed": ("random_state",),
}


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    data: Any = None,
    *,
    allow_code: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Report:
    """Evaluate a config: the path of a YAML file, or a dict, which may hold estimators and metric functions.

    `data` is a pandas or Polars frame, or a dict of columns, to use in place of `dataset.path`. `allow_code` lets the
    config import any module and load pickles. `jobs` limits the cores, and `scheduler` is a Dask cluster's address.
    """
    if not isinstance(config, str | os.PathLike | Mapping):
        raise ConfigError(f"expected the path of a config or a dict, not a {type(config).__name__}.")
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise ConfigError(f"jobs: expected a whole number from 1, or None for every core, not {jobs!r}.")
    loaded = load_config(config if isinstance(config, Mapping) else Path(config), allow_code=allow_code)
    with threadpool_limits(1):  # as in the command: threads round sums differently, and spin on a busy machine
        dataset = pipeline.load(loaded, data)
        evaluation = pipeline.evaluate(loaded, dataset, Workers(jobs, scheduler))
    pipeline.finish(loaded, evaluation.results)
    return Report(evaluation.results, loaded.template and loaded.resolve(loaded.template).absolute(), evaluation)


def evaluate(
    truth: Any = None,
    *unnamed: Never,
    probability: Any = None,
    score: Any = None,
    logits: Any = None,
    predicted: Any = None,
    confidence: Any = None,
    features: Any = None,
    model: Any = None,
    models: Mapping[str, Any] | Sequence[Any] | None = None,
    task: str | None = None,
    positive: Any = None,
    classes: Any = None,
    labels: Mapping[Any, str] | None = None,
    weight: Any = None,
    group: Any = None,
    time: Any = None,
    slices: Any = None,
    metrics: MetricSpec | Sequence[MetricSpec] | None = None,
    threshold: float | Mapping[str, Any] | None = None,
    allow_code: bool = False,
    jobs: int | None = None,
    **settings: Any,
) -> Report:
    """Evaluate predictions, or estimators on `features`, against the true classes.

    Columns may be lists, NumPy arrays, or pandas or Polars series, and are paired by position. `probability`,
    `score` and `logits` are of the positive class, or have a column for each class: by name, or else in the order of
    `classes`, or else in sorted order. A dict of such arrays by model name compares several models. `settings` are any
    other keys of a config, such as `split`, `seed`, `gates` or `title`.

    >>> evaluate([0, 0, 1, 1], probability=[0.1, 0.6, 0.4, 0.9], metrics=["roc_auc"]).metrics.value[0].item()
    0.75
    """
    _check_keywords(settings)
    if truth is None or unnamed:
        raise ConfigError(
            "evaluate takes the true classes first and all else by name, as in evaluate(y, probability=p), "
            "evaluate(y, predicted=labels) or evaluate(y, features=X, model=estimator)."
        )
    arrays = Arrays(truth, features)
    answers = {"probability": probability, "score": score, "logits": logits}
    answers |= {"predicted": predicted, "confidence": confidence}
    named = _named_models(arrays, answers, model, models)
    for name, entry in named.items():
        if isinstance(entry, Mapping) and entry.keys() & STORED_KEYS:
            named[name] = arrays.add_stored(entry, "" if len(named) == 1 else f"{name} ", classes)
        elif features is None:
            raise ConfigError(
                f'model "{name}" needs features=, the table to train it on or apply it to. '
                "Predictions go under a key, as in {'probability': values}."
            )
    roles = {"weight": weight, "group": group, "time": time}
    slice_names = [] if slices is None else arrays.add_slices(slices)
    threshold, cost_names = arrays.add_costs(threshold)
    given = {role: values for role, values in roles.items() if values is not None}
    dataset = {role: values is not False and arrays.add(role, values) for role, values in given.items()} | {
        "target": arrays.target,
        "task": task,
        "positive": positive,
        "classes": None if classes is None else list(classes),
        "labels": labels or {},
        "exclude": arrays.not_features([*slice_names, *cost_names]),
    }
    config = {"dataset": dataset, "models": named, "slices": slice_names, "metrics": metrics, "threshold": threshold}
    return run(config | settings, arrays.columns, allow_code=allow_code, jobs=jobs)


def _check_keywords(settings: Mapping[str, Any]) -> None:
    known = {*inspect.signature(evaluate).parameters, *Config.model_fields} - {"dataset", "settings", "unnamed"}
    for key in (key for key in settings if key not in known):
        hints = (f"Use {ours}=." for ours, others in _OTHER_NAMES.items() if key.lower() in others)
        hint = next(hints, None) or did_you_mean(key, sorted(known), most=40)
        raise ConfigError(f'evaluate has no argument "{key}". {hint}')


def _named_models(arrays: Arrays, answers: dict[str, Any], model: Any, models: Any) -> dict[str, Any]:
    """Each model by name: an estimator, a model's config, or its predictions by key."""
    named: dict[str, Any] = {}
    for key, values in answers.items():
        if values is not None:
            for name in arrays.model_names(values) or [None]:
                named.setdefault("model" if name is None else name, {})[key] = values if name is None else values[name]
    if isinstance(models, list | tuple):
        origin = Origin(None)
        models = read_values({"models": models}, origin)["models"]
        origin.raise_problems()
    if not isinstance(models, Mapping | None):
        raise ConfigError("models: expected a list, or a dict by name, such as {'linear': 'logistic_regression'}.")
    for name, entry in [*([] if model is None else [("model", model)]), *(models or {}).items()]:
        if name in named:
            raise ConfigError(f'two models are named "{name}". Give each its own name under models=.')
        named[name] = entry
    if not named:
        raise ConfigError("evaluate needs probability=, logits=, score= or predicted=, or model= with features=.")
    return named
