"""One run: whole, and in the part that later runs read."""

from collections import Counter
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct

from evalreport.protocols.analysis import analyses
from evalreport.results.estimates import BASELINE, CheckResult, Comparison, Finding, MetricInfo, MetricRow
from evalreport.results.inputs import DataInfo, ModelInfo, Provenance, SplitInfo
from evalreport.results.slices import Slicing
from evalreport.results.tracking import GateResult, History, ReferenceValues, RowsDigest

SCHEMA_VERSION = 2

_Struct = TypeVar("_Struct", bound=Struct)


class Run(Struct, kw_only=True):
    """The fields that later runs need. Decoding these alone is several times as fast."""

    schema_version: int
    task: str = "classification"  # the only one of the files that lack this field
    name: str
    title: str
    created: str  # UTC, ISO 8601
    rows: int  # evaluated rows
    classes: list[str]
    positive: str | None
    support: list[int]  # evaluated rows of each class
    rows_digest: RowsDigest = RowsDigest("")
    data: DataInfo
    split: SplitInfo
    provenance: Provenance
    leaderboard: list[str]  # best first by the leading metric, without the baseline
    listed: list[str]  # the listed metrics; the first leads
    metric_info: dict[str, MetricInfo]  # for every metric named anywhere in the results
    metrics: list[MetricRow]  # the baseline has overall rows only
    slices: list[Slicing] = []
    bins: dict[str, list[float]] = {}  # the edges of each numeric slicing column; none if its values stand as they are
    gates: list[GateResult] = []
    accepted: bool = False  # the user made this run the reference for max_drop
    reference: list[ReferenceValues] = []  # what the next run's max_drop compares with; if empty, this run's values
    history: History | None = None

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.passed for gate in self.gates)

    def overall(self, model: str, metric: str) -> MetricRow:
        """A model's value of a metric over all rows."""
        rows = (
            row for row in self.metrics if (row.model, row.metric, row.label, row.slice) == (model, metric, None, None)
        )
        return next(rows, MetricRow(model=model, metric=metric))


class Results(Run, kw_only=True):
    """One run. The page is a pure function of it.

    This is the envelope: what gates, history and every section read. `whole_results` adds each analysis's fields.
    """

    description: str | None = None
    labels: dict[str, str] = {}  # display names, where they differ
    sections: list[str]
    models: dict[str, ModelInfo]  # in the config's order, then the baseline
    winner: str | None = None  # the model that is shown to beat every other on the leading metric
    optimism: float | None = None  # how much being picked as the best of many flatters the first model's value
    disparities: list[str] = []  # the listed measures of disparity, which have a row for each slicing column
    findings: list[Finding] = []  # worst first
    checks: list[CheckResult] = []
    class_means: list[MetricRow] = []  # precision_macro, recall_micro, f1_weighted and the like
    thresholds: dict[str, float] = {}
    comparisons: list[Comparison] = []

    def of(self, result: type[_Struct]) -> _Struct:
        """The fields of one analysis."""
        return result(*(getattr(self, name) for name in result.__struct_fields__))

    def __reduce__(self) -> tuple[Any, ...]:
        return results_from_json, (self.to_json(),)  # pickle cannot look up the class that `whole_results` makes

    def ahead_of_all(self, metric: str) -> str | None:
        """The model that is shown to beat every other of the user's by a metric, if there are others."""
        wins = Counter(pair.ahead for pair in self.comparisons if pair.metric == metric and pair.b != BASELINE)
        return next((model for model in self.leaderboard if 0 < wins[model] == len(self.leaderboard) - 1), None)

    def to_json(self) -> bytes:
        """The results file."""
        return msgspec.json.encode(self, enc_hook=_plain)


@cache
def whole_results() -> type[Results]:
    """`Results` with the fields of every analysis, side by side as in the file."""
    parts = [each.result for each in analyses().values() if each.result]
    added = [
        (it.name, it.type, msgspec.field(default=it.default, default_factory=it.default_factory))  # type: ignore[call-overload]
        for part in parts
        for it in msgspec.structs.fields(part)
    ]
    return cast(type[Results], msgspec.defstruct("Results", added, bases=(Results,), kw_only=True))


def results_from_json(content: bytes) -> Results:
    """The inverse of `to_json`."""
    return msgspec.json.decode(content, type=whole_results())


def _plain(value: Any) -> Any:
    """A NumPy number as Python's own."""
    return value.tolist()
