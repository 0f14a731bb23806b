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


class Results(Struct, kw_only=True):
    """One run. The page is a pure function of it.

    This is the envelope: what gates, history and every section read. `whole_results` adds each analysis's fields.
    """

    schema_version: int = SCHEMA_VERSION
    task: str = "classification"  # the only one of the files that lack this field
    name: str
    title: str
    description: str | None = None
    created: str  # UTC, ISO 8601
    rows: int  # evaluated rows
    classes: list[str]
    positive: str | None
    labels: dict[str, str] = {}  # display names, where they differ
    support: list[int]  # evaluated rows of each class
    rows_digest: RowsDigest = RowsDigest("")
    data: DataInfo
    split: SplitInfo
    provenance: Provenance
    sections: list[str]
    models: dict[str, ModelInfo]  # in the config's order, then the baseline
    leaderboard: list[str]  # best first by the leading metric, without the baseline
    winner: str | None = None  # the model that is shown to beat every other on the leading metric
    optimism: float | None = None  # how much being picked as the best of many flatters the first model's value
    disparities: list[str] = []  # the listed measures of disparity, which have a row for each slicing column
    listed: list[str]  # the listed metrics; the first leads
    metric_info: dict[str, MetricInfo]  # for every metric named anywhere in the results
    gates: list[GateResult] = []
    accepted: bool = False  # the user made this run the reference for max_drop
    reference: list[ReferenceValues] = []  # what the next run's max_drop compares with; if empty, this run's values
    findings: list[Finding] = []  # worst first
    checks: list[CheckResult] = []
    metrics: list[MetricRow]  # the baseline has overall rows only
    class_means: list[MetricRow] = []  # precision_macro, recall_micro, f1_weighted and the like
    thresholds: dict[str, float] = {}
    comparisons: list[Comparison] = []
    slices: list[Slicing] = []
    bins: dict[str, list[float]] = {}  # the edges of each numeric slicing column; none if its values stand as they are
    history: History | None = None

    @property
    def passed(self) -> bool:
        """Whether no gate failed."""
        return all(gate.passed for gate in self.gates)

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


class PastRun(Struct, kw_only=True):
    """The fields of `Results` that later runs need. Decoding these alone is several times as fast."""

    schema_version: int
    task: str = "classification"
    name: str
    title: str
    created: str
    rows: int
    classes: list[str]
    positive: str | None
    support: list[int]
    rows_digest: RowsDigest = RowsDigest("")
    data: DataInfo
    split: SplitInfo
    provenance: Provenance
    leaderboard: list[str]
    listed: list[str]
    metric_info: dict[str, MetricInfo]
    metrics: list[MetricRow]
    slices: list[Slicing] = []
    bins: dict[str, list[float]] = {}
    gates: list[GateResult] = []
    accepted: bool = False
    reference: list[ReferenceValues] = []
    history: History | None = None


Run = Results | PastRun


def _plain(value: Any) -> Any:
    """A NumPy number as Python's own."""
    return value.tolist()
