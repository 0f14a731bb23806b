"""The arrays given to `evaluate`, as one table and the config keys that name its columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evalreport.config.schema import CLASS_KEYS, STORED_KEYS
from evalreport.core.errors import DataError
from evalreport.core.spelling import label_key
from evalreport.sources.python import columns_by_name, is_numbered, is_table, named_columns, one_column, shape_of


class Arrays:
    """Columns of equal length, each under a name of its own."""

    def __init__(self, truth: Any, features: Any) -> None:
        self.columns: dict[str, Any] = {}
        self._first: tuple[str, int] | None = None
        self._index: tuple[str, Any] | None = None
        self._features: set[str] = set()
        if features is not None and not is_table(features) and len(shape_of(features, "features")) == 1:
            features = {_own_name(features) or "x0": features}
        for name, values in ({} if features is None else columns_by_name(features, "features")).items():
            self._check_rows("features", values)
            self.columns[name] = values
            self._features.add(name)
        self.target = self.add("truth", truth)

    def add(self, role: str, values: Any, name: str | None = None) -> str:
        """Keep a column, and give its name. Text stands for a column of the features."""
        if isinstance(values, str):
            if values not in self._features:
                raise DataError(f'{role}: "{values}" is not a column of features. Pass the values themselves.')
            return values
        name, values = name or _own_name(values) or role, one_column(values, role)
        self._check_rows(role, values)
        if name in self._features and _equal(self.columns[name], values):
            return name
        while name.casefold() in map(str.casefold, self.columns):
            name += "_"
        self.columns[name] = values
        return name

    def add_slices(self, slices: Any) -> list[Any]:
        """The slicing columns' names. They come as a table, as one column, or by name (crossed too) among features."""
        if is_table(slices):
            return [self.add("slices", values, name) for name, values in columns_by_name(slices, "slices").items()]

        def are_names(each: Any) -> bool:
            return isinstance(each, list | tuple) and all(isinstance(it, str) and it in self._features for it in each)

        if isinstance(slices, list | tuple) and all(
            each in self._features if isinstance(each, str) else np.ndim(each) == 1 for each in slices
        ):
            return [each if are_names(each) else self.add("slice", each) for each in slices]
        return [self.add("slice", slices)]

    def add_costs(self, threshold: Any) -> tuple[Any, list[str]]:
        """A threshold's config with its arrays of costs replaced by the names of columns, and those names."""
        if not (isinstance(threshold, Mapping) and isinstance(costs := threshold.get("costs"), Mapping)):
            return threshold, []
        arrays = {kind: it for kind, it in costs.items() if not isinstance(it, str) and _is_sized(it)}
        names = {kind: self.add(f"{kind} cost", values) for kind, values in arrays.items()}
        return {**threshold, "costs": {**costs, **names}}, list(names.values())

    def not_features(self, names: list[Any]) -> list[str]:
        """Those of `names` that did not come with the features."""
        return [name for name in names if isinstance(name, str) and name not in self._features]

    def add_stored(self, answers: Mapping[str, Any], prefix: str, classes: Any) -> dict[str, Any]:
        """A model's config, with its arrays of predictions replaced by the names of columns."""
        config = dict(answers)
        classes = classes if answers.get("classes") is None else answers["classes"]
        for key in [key for key in STORED_KEYS if answers.get(key) is not None]:
            role, values = f"{prefix}{key}".replace("*", "_"), answers[key]  # a star would make the name a pattern
            if key in CLASS_KEYS and _are_lists_of_objects(values):
                values = np.fromiter(values, object, len(values))
            if key in CLASS_KEYS and len(by_class := self._by_class(values, role, classes)) > 1:
                config.pop("classes", None)
                config[key] = {label: self.add(role, each, f"{role} of {label}") for label, each in by_class.items()}
            else:
                config[key] = self.add(role, values, role)
        return config

    def model_names(self, values: Any) -> list[Any]:
        """The keys of a dict of predictions, unless they are classes."""
        if not isinstance(values, Mapping):
            return []
        labels = {label_key(str(label)) for label in self._labels()}
        return [] if any(label_key(str(name)) in labels for name in values) else list(values)

    def _by_class(self, values: Any, role: str, classes: Any) -> dict[str, Any]:
        """Unnamed columns are in the order of `classes` or else, as scikit-learn gives them, in sorted order."""
        if is_table(values) and not is_numbered(values):
            return columns_by_name(values, role)
        if not is_table(values) and (isinstance(values, str) or len(shape_of(values, role)) != 2):
            return {}
        columns = list(columns_by_name(values, role).values())
        labels = self._labels() if classes is None else list(classes)
        if len(columns) not in (1, len(labels)):
            raise DataError(
                f"{role}: {len(columns)} columns for {len(labels)} classes. "
                "Name each column's class, as in classes=estimator.classes_."
            )
        return dict(zip(map(str, labels), columns, strict=False))

    def _labels(self) -> list[Any]:
        import pandas as pd

        labels = pd.Series(np.asarray(self.columns[self.target], dtype=object)).dropna().unique().tolist()
        return sorted(labels, key=lambda label: (isinstance(label, str), label))

    def _check_rows(self, role: str, values: Any) -> None:
        self._first = self._first or (role, len(values))
        if len(values) != self._first[1]:
            raise DataError(f"{role} has {len(values):,} rows, but {self._first[0]} has {self._first[1]:,}.")
        if not hasattr(getattr(values, "index", None), "equals"):
            return
        self._index = other, index = self._index or (role, values.index)
        if not index.equals(values.index) and index.isin(values.index).all():
            raise DataError(
                f"{role} and {other} have the same pandas index in different orders, so it is unclear which rows "
                "belong together. Align them with reindex, or pass .to_numpy() to pair them by position."
            )


def _are_lists_of_objects(values: Any) -> bool:
    """Whether each row is a list of labels with their values, which is one cell and not a row of a matrix."""
    first = values[0] if isinstance(values, list | tuple) and values else None
    return isinstance(first, list | tuple) and bool(first) and isinstance(first[0], Mapping)


def _is_sized(values: Any) -> bool:
    return hasattr(values, "__len__") and getattr(values, "ndim", 1) > 0


def _own_name(values: Any) -> str | None:
    name = next(iter(named_columns(values)), [None])[0] if is_table(values) else getattr(values, "name", None)
    return name.strip() if isinstance(name, str) else None


def _equal(first: Any, second: Any) -> bool:
    import pandas as pd

    return pd.Series(np.asarray(first)).equals(pd.Series(np.asarray(second)))
