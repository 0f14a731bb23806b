"""Results with the look-ups that sections and templates share."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import TypeVar

from msgspec import Struct

from evalreport.core.display import capital, shorten
from evalreport.report.palette import MOST_SERIES, colour, series_colour
from evalreport.report.tables import Cell
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE, Comparison, Estimate, Slice
from evalreport.results.inputs import ModelInfo
from evalreport.results.tracking import Change

_Fields = TypeVar("_Fields", bound=Struct)


class ReportView:
    """One run, as the page speaks of it. Templates know it as `report`."""

    fewest_rows = 10  # of a class that is singled out

    def __init__(self, results: Results) -> None:
        self.results = results
        self.models = results.leaderboard
        self.best = self.models[0]
        self.metric = results.listed[0]
        self.binary = results.positive is not None
        self.cross_validated = results.split.kind == "cross_validation"
        self.averages_folds = self.cross_validated and any(info.kind == "trained" for info in results.models.values())
        self.rare = self._rare_classes()
        self.unit = results.data.unit
        self._estimates = {
            (row.model, row.metric, row.label, row.slice): row for row in results.class_means + results.metrics
        }
        self._comparisons = {(pair.a, pair.b, pair.metric): pair for pair in results.comparisons}
        self._names = _short_names({model: _spoken(model, info) for model, info in results.models.items()})
        self._labels = _short_names({label: results.labels.get(label, label) for label in results.classes})

    def of(self, result: type[_Fields]) -> _Fields:
        """The fields of an analysis: the section's own, or one that it requires."""
        return self.results.of(result)

    def estimate(
        self, model: str, metric: str, label: str | None = None, within: Slice | None = None
    ) -> Estimate | None:
        """A metric of a model: overall, for a class or within a slice."""
        return self._estimates.get((model, metric, label, within))

    def value(self, model: str, metric: str, label: str | None = None, within: Slice | None = None) -> float | None:
        """The same without its interval."""
        estimate = self.estimate(model, metric, label, within)
        return estimate.value if estimate else None

    def comparison(self, a: str, b: str, metric: str) -> Comparison | None:
        """The paired difference of a model from one below it on the leaderboard."""
        return self._comparisons.get((a, b, metric))

    def skill_in_doubt(self) -> bool:
        """Whether a finding says that the best model is not shown to beat the baseline. It outranks a paired test."""
        return any((one.code, one.model) == ("no_better_than_baseline", self.best) for one in self.results.findings)

    def news(self) -> list[Change]:
        """How the leading metric moved since the last run: for any model that got worse, and for the best."""
        changes = self.results.history.changes if self.results.history else []
        leading = [change for change in changes if change.metric == self.metric and change.model in self.models]
        worse = [change for change in leading if change.verdict == "worse"][:MOST_SERIES]
        return worse + [change for change in leading if change.model == self.best and change not in worse]

    def longer_news(self) -> list[tuple[str, Change]]:
        """The same since the reference and over the trend, where that says more."""
        return self.results.history.longer_view(self.best, self.metric)[:MOST_SERIES] if self.results.history else []

    def ranks_by_fold(self) -> bool:
        """Whether some model has scores, whose metrics are then means over the folds."""
        return self.averages_folds and any(
            row.metric == "roc_auc" and row.value is not None for row in self.results.metrics
        )

    def name(self, model: str) -> str:
        """A model's name, at a length that fits a sentence."""
        return self._names.get(model) or shorten(model)

    def label(self, label: str) -> str:
        """A class's display name, at a length that fits a sentence."""
        return self._labels.get(label) or shorten(label)

    def title(self, metric: str) -> str:
        """A metric's name within a sentence."""
        info = self.results.metric_info.get(metric)
        return shorten(info.title if info else metric.replace("_", " "))

    def heading(self, metric: str) -> str:
        """A metric's name above a column or beside an axis."""
        return capital(self.title(metric))

    def captioned(self, caption: str, model: str) -> str:
        """A caption that names its model, if there are others."""
        return f"{caption}: {self.name(model)}" if len(self.models) > 1 else caption

    def colour(self, model: str) -> str:
        """A model's colour throughout the page."""
        return series_colour("model", self.models.index(model)) if model in self.models else colour("faint")

    def model_cell(self, model: str) -> Cell:
        """A model at the head of a row."""
        return Cell(self.name(model), colour=self.colour(model), tone="quiet" if model == BASELINE else "")

    def having(self, measured: Container[str]) -> list[str]:
        """The models among `measured`, best first."""
        return [model for model in self.models if model in measured]

    def charted(self, measured: Container[str]) -> list[str]:
        """As many of them as one chart can tell apart."""
        return self.having(measured)[:MOST_SERIES]

    def weakest_first(self, model: str, metric: str, labels: Iterable[str]) -> list[str]:
        """Classes by a per-class metric, with rare ones, and those for which it is undefined, last."""
        values = {label: self.value(model, metric, label) for label in labels}
        return sorted(values, key=lambda label: (label in self.rare, values[label] is None, values[label] or 0))

    def absent_classes(self) -> list[str]:
        """The classes without an evaluated row."""
        return [label for label, rows in zip(self.results.classes, self.results.support, strict=True) if not rows]

    def never_predicted(self, model: str) -> list[str]:
        """The classes that have rows, but that a model gave to none."""
        recalled = (label for label in self.results.classes if self.value(model, "recall", label) is not None)
        return [label for label in recalled if self.value(model, "precision", label) is None]

    def _rare_classes(self) -> set[str]:
        """The classes with too few rows to lead with, provided that two others are left to compare."""
        support = {label: rows for label, rows in zip(self.results.classes, self.results.support, strict=True) if rows}
        rare = {label for label, rows in support.items() if rows < self.fewest_rows}
        return rare if len(support) - len(rare) >= 2 else set()


def _spoken(model: str, info: ModelInfo) -> str:
    """A model that is named after its kind, as logistic_regression is, reads better in words."""
    words = model.replace("_", " ")
    return words if words in info.description.lower() and info.kind == "trained" else model


def _short_names(names: dict[str, str]) -> dict[str, str]:
    """Shortened names, numbered where they would look the same."""
    short = {key: shorten(name) for key, name in names.items()}
    uses = Counter(short.values())
    return {key: f"{name} ({place})" if uses[name] > 1 else name for place, (key, name) in enumerate(short.items(), 1)}
