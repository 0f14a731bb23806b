"""Datasets that come with scikit-learn. Each task lists its own."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from evalreport.config import Config
from evalreport.config.origin import Location
from evalreport.core.errors import did_you_mean
from evalreport.sources.limits import MOST_CLASSES, MOST_COLUMNS

MOST_GENERATED_CELLS = 200_000_000
_LARGEST = {
    "n_samples": MOST_GENERATED_CELLS // 10,
    "n_features": MOST_COLUMNS,
    "n_classes": MOST_CLASSES,
    "n_clusters_per_class": 100,
    "n_informative": 1_000,
}
_RETURN_TYPE_PARAMS = ("return_X_y", "as_frame")


@dataclass(frozen=True)
class Builtin:
    """A function of `sklearn.datasets`."""

    loader: str
    description: str
    credit: str
    target: str
    darkest: int | None = None  # for square pictures, the value of a fully inked pixel

    def function(self) -> Callable[..., Any]:
        """The loader itself."""
        from sklearn import datasets

        function: Callable[..., Any] = getattr(datasets, self.loader)
        return function

    def target_column(self, config: Config, values: Any, names: Any) -> tuple[Any, dict[str, Any]]:
        """The target's cells from the loader's values and its names for them, and the `dataset` keys they imply."""
        return values, {}


def builtin_problems(name: str, params: dict[str, Any], known: Mapping[str, Builtin]) -> Iterator[tuple[Location, str]]:
    """What is wrong with a built-in dataset's name and parameters. Locations are relative to `dataset`."""
    if name not in known:
        yield ("name",), f'unknown dataset "{name}". {did_you_mean(name, known)}'
        return
    if not params:
        return
    signature = inspect.signature(known[name].function()).parameters
    defaults = {key: parameter.default for key, parameter in signature.items() if key not in _RETURN_TYPE_PARAMS}
    for key, value in params.items():
        if key not in defaults:
            remedy = did_you_mean(str(key), defaults) if defaults else f"{name} takes none."
            yield ("params", str(key)), f"unknown parameter. {remedy}"
        elif key in _LARGEST and isinstance(value, int) and value > _LARGEST[key]:
            yield ("params", key), f"{value:,} is past the limit of {_LARGEST[key]:,}."
    rows, columns = ((defaults | params).get(key) for key in ("n_samples", "n_features"))
    if isinstance(rows, int) and isinstance(columns, int) and rows * columns > MOST_GENERATED_CELLS:
        yield ("params",), f"n_samples times n_features is past the limit of {MOST_GENERATED_CELLS:,}."


def load_builtin(config: Config, builtin: Builtin) -> tuple[dict[str, Any], dict[str, Any]]:
    """A built-in dataset's columns, the target last, and the `dataset` keys that it implies."""
    function, params = builtin.function(), config.dataset.params
    if "random_state" in inspect.signature(function).parameters and params.get("random_state") is None:
        params = params | {"random_state": config.seed}
    try:
        loaded = function(**params)
    except (ValueError, TypeError) as error:
        raise config.error(("dataset", "params"), str(error)) from None
    if isinstance(loaded, tuple):
        loaded = {
            "data": loaded[0],
            "target": loaded[1],
            "feature_names": [f"x{at}" for at in range(loaded[0].shape[1])],
        }
    cells, keys = builtin.target_column(config, loaded["target"], loaded.get("target_names"))
    columns = dict(zip(map(str, loaded["feature_names"]), loaded["data"].T, strict=True))
    return columns | {builtin.target: cells}, keys | {"target": builtin.target}
