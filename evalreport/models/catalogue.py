"""The short model names, and what can be wrong with a model before any data is read."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from evalreport.config.source import Location
from evalreport.errors import ModelError, did_you_mean
from evalreport.models.trust import import_classifier, library_of, parameter_names, refusal


@dataclass(frozen=True)
class ModelEntry:
    """A model with a short name."""

    description: str
    path: str
    defaults: dict[str, Any] = field(default_factory=dict)
    # Encoded categories are collinear, and often constant within a class. These apply with preprocessing, unless
    # the config sets one of them.
    safeguards: dict[str, Any] = field(default_factory=dict)
    effort: float = 5.0  # roughly the microseconds that a fit takes for each cell; it only schedules the work
    slow_to_apply: bool = False  # a prediction costs more, the more training rows there were


MODELS = {
    "logistic_regression": ModelEntry(
        "Logistic regression", "sklearn.linear_model.LogisticRegression", {"max_iter": 1000}, effort=0.4
    ),
    "random_forest": ModelEntry("Random forest", "sklearn.ensemble.RandomForestClassifier", effort=12),
    "extra_trees": ModelEntry("Extremely randomised trees", "sklearn.ensemble.ExtraTreesClassifier", effort=8),
    "gradient_boosting": ModelEntry(
        "Histogram-based gradient boosting", "sklearn.ensemble.HistGradientBoostingClassifier", effort=3
    ),
    "decision_tree": ModelEntry("Decision tree", "sklearn.tree.DecisionTreeClassifier", effort=1),
    "svm": ModelEntry("Support vector machine", "sklearn.svm.SVC", effort=15, slow_to_apply=True),
    "knn": ModelEntry("Nearest neighbours", "sklearn.neighbors.KNeighborsClassifier", effort=2, slow_to_apply=True),
    "naive_bayes": ModelEntry(
        "Gaussian naive Bayes", "sklearn.naive_bayes.GaussianNB", safeguards={"var_smoothing": 1e-3}, effort=0.2
    ),
    "lda": ModelEntry(
        "Linear discriminant analysis", "sklearn.discriminant_analysis.LinearDiscriminantAnalysis", effort=0.4
    ),
    "qda": ModelEntry(
        "Quadratic discriminant analysis",
        "sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis",
        safeguards={"solver": "eigen", "shrinkage": 0.01, "reg_param": 0.0},
        effort=0.4,
    ),
    "ridge": ModelEntry("Ridge classifier", "sklearn.linear_model.RidgeClassifier", effort=0.2),
    "mlp": ModelEntry("Neural network", "sklearn.neural_network.MLPClassifier", {"max_iter": 500}, effort=50),
}

_BY_IMPORT_PATH = {
    ("xgboost", "xgb", "xgbclassifier"): "xgboost.XGBClassifier",
    ("lightgbm", "lgbm", "lgb", "lgbmclassifier"): "lightgbm.LGBMClassifier",
    ("catboost", "catboostclassifier"): "catboost.CatBoostClassifier",
}


def find_class(model_type: str, *, allow_code: bool) -> type:
    """The classifier class behind a short name or an import path."""
    return import_classifier(MODELS[model_type].path if model_type in MODELS else model_type, allow_code=allow_code)


def model_problems(
    model_type: Any, params: Mapping[str, Any], search: Mapping[str, Any], *, allow_code: bool
) -> Iterator[tuple[Location, str]]:
    """What is wrong with a model's type, parameters and search, by place within the model."""
    if isinstance(model_type, list | tuple):
        yield ("type",), "this is one model, not a list. List several under models, as in models: [lda, knn]."
        return
    is_named = isinstance(model_type, str)
    if is_named and "." not in model_type:
        if model_type not in MODELS:
            hints = (f"Write {path}." for names, path in _BY_IMPORT_PATH.items() if model_type.lower() in names)
            yield ("type",), f'unknown model "{model_type}". {next(hints, None) or did_you_mean(model_type, MODELS)}'
        if model_type not in MODELS or not (params or search):
            return
    try:
        classifier = find_class(model_type, allow_code=allow_code) if is_named else model_type
    except ModelError as error:
        yield ("type",), str(error)
        return
    if not (is_named or any(hasattr(classifier, method) for method in ("fit", "predict", "predict_proba"))):
        yield ("type",), f"expected a model's name or a classifier, not a {type(classifier).__name__}."
        return
    grid = {name: values if isinstance(values, list) else [] for name, values in search.items()}
    for key, settings in [("params", {name: [value] for name, value in params.items()}), ("search", grid)]:
        for name, values in settings.items():
            if problem := _parameter_problem(classifier, str(name), values, trusted=allow_code or not is_named):
                yield (key, str(name)), problem
    for name in params.keys() & search.keys():
        yield ("search", name), "this parameter is also under params. Keep one of them."


def _parameter_problem(classifier: Any, name: str, values: list[Any], *, trusted: bool) -> str | None:
    known, takes_any = parameter_names(classifier)
    if name not in known and not (takes_any and trusted):
        return f"unknown parameter. {did_you_mean(name, known)}"
    for value in values:
        if problem := (None if trusted else refusal(classifier, name, value)) or _bad_value(classifier, name, value):
            return problem
    return None


def _bad_value(classifier: Any, name: str, value: Any) -> str | None:
    """scikit-learn checks parameters at the start of `fit`, so a fit on no data gives its verdict at no cost."""
    if not isinstance(classifier, type) or library_of(classifier) != "sklearn":
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            classifier(**{name: value}).fit(None, None)
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            return f"it must be {str(error).partition(' must be ')[2]}"
    return None
