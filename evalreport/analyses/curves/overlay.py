"""The curves that three sections overlay."""

from collections.abc import Callable

from evalreport.analyses.curves import Curves, RankingCurves
from evalreport.report.charts.lines import Series
from evalreport.report.palette import MOST_SERIES, series_colour
from evalreport.report.tables import Cell, HtmlTable, estimate_cell
from evalreport.report.view import ReportView
from evalreport.results.estimates import Estimate, Line

MOST_CLASSES = 30
_HIGHLIGHTED = 3


class Rankings:
    """The curves that the ROC, precision-recall and gain charts overlay.

    With two classes there is one for each model. With more there is one for each class, of the best model that has
    scores; above six classes the weakest that are not rare come first, in colour, and the others are grey.
    """

    def __init__(self, report: ReportView) -> None:
        self._report = report
        self.all = [curves for curves in report.of(RankingCurves).curves if curves.roc.x]
        self.models = report.having({curves.model for curves in self.all})
        self.unscored = [model for model in report.models if model not in self.models]
        self.model = self.models[0] if self.models else report.best
        if report.binary:
            self.shown = [self.of(model)[0] for model in self.models[:MOST_SERIES]]
        else:
            self.shown = self.of(self.model)
        self.crowded = len(self.shown) > MOST_SERIES
        if self.crowded:
            self.shown = sorted(self.shown, key=lambda one: (one.label in report.rare, _auc(one)))[:MOST_CLASSES]

    def of(self, model: str) -> list[Curves]:
        """A model's curves."""
        return [curves for curves in self.all if curves.model == model]

    def quotable(self) -> list[Curves]:
        """The best model's curves that a sentence may single out: those of rare classes only if there is no other."""
        own = self.of(self.model)
        return [curves for curves in own if curves.label not in self._report.rare] or own

    def weakest(self) -> Curves:
        """The one of them with the lowest AUC."""
        return min(self.quotable(), key=_auc)

    def is_coloured(self, place: int) -> bool:
        """Whether the curve at `place` of `shown` has a colour of its own."""
        return not self.crowded or place < _HIGHLIGHTED

    def series(self, place: int, line: Line, detail: str = "", mark: str = "solid") -> Series:
        """A line in the name and colour of the curve at `place` of `shown`, with a figure for the legend."""
        report, curves = self._report, self.shown[place]
        if report.binary:
            name, colour = report.name(curves.model), report.colour(curves.model)
        elif self.is_coloured(place):
            name, colour = report.label(curves.label), series_colour("class", place)
        else:
            others = f"{len(self.shown) - _HIGHLIGHTED} other classes"
            grey = series_colour("class", MOST_SERIES)
            return Series(report.label(curves.label), grey, Line(x=line.x, y=line.y), group=others)
        banded = curves is (self.shown[0] if report.binary else self.weakest())
        return Series(name, colour, line, detail, mark, banded, reference=mark != "solid")

    def title(self, subject: str) -> str:
        """The title of a chart of `shown`."""
        report = self._report
        if report.binary:
            return subject
        everything = len(self.shown) >= len(report.results.classes) - len(report.absent_classes())
        classes = "each class" if everything else f"the {len(self.shown)} weakest classes"
        return report.captioned(f"{subject} of {classes}", self.model)

    def references(self, line_of: Callable[[Curves], Line], mark: str) -> list[Series]:
        """A line to compare with for each class that has a colour."""
        coloured = filter(self.is_coloured, range(len(self.shown)))
        return [self.series(place, line_of(self.shown[place]), mark=mark) for place in coloured]

    def by_class(self, measure: str, figure_of: Callable[[Curves], Estimate]) -> list[HtmlTable]:
        """A figure for each class that is shown, and for each model."""
        figures = {(curves.model, curves.label): figure_of(curves) for curves in self.all}
        models = self.models[:MOST_SERIES]
        rows: list[list[Cell | str]] = [
            [self._report.label(one.label), *(estimate_cell(figures.get((model, one.label))) for model in models)]
            for one in self.shown
        ]
        return HtmlTable(f"{measure}, with 95% intervals", ["Class", *map(self._report.name, models)], rows).split(4)


def _auc(curves: Curves) -> float:
    return curves.roc_auc.value or 0
