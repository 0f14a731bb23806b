"""Users' own metric functions."""

import inspect
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from evalreport.core.errors import ConfigError
from evalreport.core.rows import Codes, Floats
from evalreport.results.estimates import Direction
from evalreport.stats.design import Clustering
from evalreport.stats.influence import Cells, Expansion, Undefined
from evalreport.stats.metric import Definition, Metric
from evalreport.stats.scored import Scored

BLOCKS = 20  # a function is called once without each, for its interval


def import_function(path: str) -> Callable[..., float]:
    """The function that `package.module:function` names. The working directory is searched last."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        function = resolve_name(path)
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise ConfigError(f"cannot import {path}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise ConfigError(f"{path} is not a function.")
    return function  # type: ignore[no-any-return]


def custom_metric(name: str, function: Callable[..., float], arguments: Mapping[str, str]) -> Metric:
    """A function of the truth and of the answers that its second parameter names. See `Catalogue.arguments`."""
    if type(function).__name__.endswith("Scorer"):
        raise ConfigError("a scorer needs an estimator. Pass the metric function that it was made from.")
    parameters = tuple(inspect.signature(function).parameters)
    second = "".join(parameters[1:2])
    needs = next((need for pattern, need in arguments.items() if re.search(pattern, second)), None)
    if needs is None:
        needs = list(arguments.values())[-1]
        advice = f"Name its second parameter {' or '.join(pattern.partition('|')[0] for pattern in arguments)}"
        warnings.warn(f'The metric {name} is given predicted {needs} as "{second}". {advice}.', stacklevel=1)
    definition = Definition(
        title=name.rpartition(":")[2].replace("_", " "),
        meaning=f"A custom function of the {'predicted ' * (needs == list(arguments.values())[-1])}{needs}.",
        equation=name,
        formula=CustomFormula(name, function, parameters, needs),
        needs=needs,
        better=_direction(name, function),
        minimum=None,
        maximum=None,
        method="jackknife",
        takes_weights=False,
    )
    return Metric(name, definition)


def _direction(name: str, function: Callable[..., float]) -> Direction:
    """Which way is better, if the function says so or follows scikit-learn's naming."""
    if (greater := getattr(function, "greater_is_better", None)) is not None:
        return "higher" if greater else "lower"
    if re.search("(loss|error|cost)$", name):
        return "lower"
    is_sklearns = (getattr(function, "__module__", None) or "").startswith(("sklearn.", "imblearn."))
    return "higher" if is_sklearns and name.endswith("_score") else "unknown"


@dataclass(frozen=True)
class CustomFormula:
    """A user's function, with a jackknife in place of its influence function."""

    name: str
    function: Callable[..., float]
    parameters: tuple[str, ...]
    needs: str

    def value(self, scored: Scored, average: str | None) -> float:
        """What the function returns. If it objects to the values, it is undefined: a slice may well lack a stratum."""
        arguments, options = scored.arguments(self.needs, self.parameters)
        if scored.sample.weight is not None:
            keyword = next((name for name in ("sample_weight", "weight") if name in self.parameters), None)
            if keyword is None:
                raise ConfigError(f"The rows are weighted, so the metric {self.name} needs a sample_weight parameter.")
            options[keyword] = scored.sample.weight
        try:
            with warnings.catch_warnings(action="ignore"):
                value = float(self.function(*arguments, **options))
        except (ArithmeticError, ValueError, IndexError) as error:
            raise Undefined(f"The function raised {type(error).__name__}.") from error
        except Exception as error:
            raise ConfigError(f"The metric {self.name} failed: {type(error).__name__}: {error}") from error
        if not np.isfinite(value):
            raise Undefined("The function gave no finite number.")
        return value

    def expand(self, scored: Scored, average: str | None, pad: float) -> Expansion:
        """The delete-a-block jackknife, over rows and over each kind of cluster. Every model gets the same blocks."""
        if (rows := len(scored.sample.strata)) < 2:
            raise Undefined("There is only one row.")
        block = _random_blocks(np.arange(rows))
        without, count = self._without_each(block, scored, average), int(block.max()) + 1
        cells = Cells(np.ones(count), np.ones(count), np.zeros(count, int), lambda: block)
        slope = (without.mean() - without) * np.sqrt((count - 1) / count)
        by_cluster = [self._over_clusters(each, scored, average) for each in scored.design.clusterings]
        return Expansion(cells, slope, without.mean(), is_jackknife=True, by_cluster=by_cluster)

    def _over_clusters(self, clustering: Clustering, scored: Scored, average: str | None) -> tuple[Floats, Floats]:
        if clustering.count < 2:
            raise Undefined("There is only one group.")
        block = clustering.codes if clustering.is_serial else _random_blocks(clustering.codes)
        share = np.bincount(block, scored.sample.weight)
        share = share / share.sum()
        return (self.value(scored, average) - self._without_each(block, scored, average)) * (1 - share), share

    def _without_each(self, block: Codes, scored: Scored, average: str | None) -> Floats:
        return np.array([self.value(scored.take(np.flatnonzero(block != b)), average) for b in range(block.max() + 1)])


def _random_blocks(unit: Codes) -> Codes:
    return np.asarray(np.random.default_rng(0).permutation(unit.max() + 1)[unit] % BLOCKS)
