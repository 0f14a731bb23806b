"""What `run` and `evaluate` return."""

import html
import os
from functools import total_ordering
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from threadpoolctl import threadpool_limits

from evalreport.core.display import legible, with_span
from evalreport.core.errors import InputError
from evalreport.core.files import PAGE_MARK, check_replaceable, write_atomically
from evalreport.pipeline import Evaluation
from evalreport.report import render_page
from evalreport.results.envelope import Results
from evalreport.results.estimates import BASELINE
from evalreport.results.reading import owner_of

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.pipeline import Pipeline

_FIELDS = ["model", "metric", "class", "slice", "value", "low", "high", "method", "n", "reason"]


@total_ordering
class SliceKey(dict[str, Any]):
    """A slice as the results have it, which pandas can also group and sort by."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(str(self))

    def __lt__(self, other: object) -> bool:
        return str(self) < str(other)


class Report:
    """The results of one evaluation. Nothing is drawn or written until it is asked for."""

    def __init__(self, results: Results, template: Path | None = None, evaluation: Evaluation | None = None) -> None:
        self.results = results
        self._template, self._evaluation = template, evaluation

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, (self.results, self._template)  # without the rows

    @property
    def metrics(self) -> "pd.DataFrame":
        """A row for each model and metric: overall, for each class and for each slice."""
        import pandas as pd

        rows = msgspec.json.decode(self.results.to_json())["metrics"]
        for row in (row for row in rows if row.get("slice")):
            where = row["slice"] = SliceKey(row["slice"])
            row |= {"slice_column": where["column"], "slice_value": where.get("value")}
        frame = pd.DataFrame(rows, columns=[*_FIELDS, "slice_column", "slice_value"])
        return frame.astype(dict.fromkeys(["value", "low", "high"], float))

    @property
    def predictions(self) -> "pd.DataFrame":
        """Each model's answer for each scored row. A trained model's come from fits that did not see the row."""
        frame: pd.DataFrame = self._with_rows().predictions_table().to_pandas()
        return frame

    def fit(self, model: str | None = None) -> "Pipeline":
        """A trained model, by default the best, refitted on all rows with its preprocessing and its threshold."""
        evaluation = self._with_rows()
        if not isinstance(model, str | None):
            raise InputError("fit takes a model's name, or nothing. It refits on the rows that the report was given.")
        if (leading := evaluation.leading_trained) is None:
            raise InputError("no model of this report was trained by it, so there is none to refit.")
        with threadpool_limits(1):
            return evaluation.refit(leading if model is None else model).pipeline

    def _with_rows(self) -> Evaluation:
        if self._evaluation is None:
            raise InputError("a report that was pickled or copied holds no rows. Evaluate it again.")
        return self._evaluation

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return self.results.passed

    def html(self, *, static: bool = False) -> str:
        """The page. `static` leaves the scripts out."""
        return render_page(self.results, static=static, template=self._template)

    def save(self, path: str | os.PathLike[str], *, static: bool = False) -> Path:
        """Write the page or, to a `.json` path, the results. Only a file that evalreport wrote is ever replaced."""
        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm", ".json"):
            raise InputError(f"{target}: save writes the page to a .html file, or the results to a .json file.")
        is_page = target.suffix.lower() != ".json"
        if is_page or owner_of(target) is None:
            check_replaceable(target, PAGE_MARK if is_page else None, "save under another name")
        write_atomically(target, self.html(static=static).encode() if is_page else self.results.to_json())
        return target

    def _repr_html_(self) -> str:
        """For notebooks. The frame keeps the page's styles and scripts apart from the notebook's."""
        return (
            f'<iframe title="{html.escape(self.results.title)}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 50rem; border: 0" srcdoc="{html.escape(self.html())}"></iframe>'
        )

    def __repr__(self) -> str:
        results = self.results
        models = [*results.leaderboard, BASELINE]
        table = [["", *models]]
        for metric in results.listed:
            rows = [results.overall(model, metric) for model in models]
            table.append([metric, *(with_span(row.value, row) for row in rows)])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            f"{results.title}: scored on {results.split.description}",
            *("  ".join(map(str.ljust, row, widths)).rstrip() for row in table),
            *(f"Gate {gate.status}: {gate.message}" for gate in results.gates if gate.status != "passed"),
            *results.data.found_notes,
            *(f"{finding.heading}: {finding.message}" for finding in results.findings),
        ]
        return "\n".join(map(legible, lines))
