"""Everything that a report shows, as typed records that round-trip through strict JSON.

Results hold aggregates only. Classes and models are referred to by name. `docs/results.md` describes the file.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

SCHEMA_VERSION = 1
BASELINE = "baseline"
CONFIDENCE = 0.95

# ---- Numbers ----


class Estimate(Struct, kw_only=True):
    """A value with its 95% interval, or no value and the reason."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    n: int = 0
    reason: str | None = None


class Slice(Struct, frozen=True):
    """One value of a slicing column."""

    column: str
    value: str


class MetricRow(Estimate, kw_only=True):
    """One metric of one model: overall, for a class, or within a slice."""

    model: str
    metric: str
    label: str | None = field(default=None, name="class")
    slice: Slice | None = None


class MetricInfo(Struct, kw_only=True):
    """How to present a metric."""

    title: str  # as within a sentence: "ROC AUC", "macro F1", "log loss"
    meaning: str  # one plain sentence
    formula: str
    better: Literal["higher", "lower", "nearer"]  # "nearer" is to `ideal`
    ideal: float | None
    minimum: float | None
    maximum: float | None

    def merit(self, value: float) -> float:
        """A number that is larger the better the value is."""
        if self.better == "nearer":
            return -abs(value - (self.ideal or 0.0))
        return value if self.better == "higher" else -value


class Comparison(Struct, kw_only=True):
    """A paired difference, `a` minus `b`. `a` stands above `b` on the leaderboard; the baseline is always `b`."""

    a: str
    b: str
    metric: str
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    test: str | None = None  # delong, mcnemar, corrected_t, paired_delta or paired_jackknife
    p_value: float | None = None
    p_adjusted: float | None = None
    ahead: str | None = None  # the better model, if the adjusted test tells them apart
    reason: str | None = None


class Finding(Struct, kw_only=True):
    """Something to worry about."""

    code: str
    severity: Literal["critical", "warning", "note"]
    message: str
    advice: str
    model: str | None = None


# ---- What was evaluated ----


class ColumnInfo(Struct, kw_only=True):
    """A feature, or a column that would have been one. It never holds a cell."""

    name: str
    kind: Literal["number", "category", "boolean", "date", "text"]
    missing: int = 0
    left_out: str | None = None  # why: "a row index", "an identifier", "free text", "constant", "empty"
    identifier: bool = False  # it looks like one, whether or not it was left out
    repeats: bool = False  # an identifier that many rows share, such as a customer: it may be a `group`


class DataInfo(Struct, kw_only=True):
    """The dataset in figures."""

    source: str  # a built-in's name, a file name without its folder, or "a table in Python"
    builtin: bool = False
    credit: str | None = None
    target: str
    rows: int  # usable rows, training and test together
    class_rows: list[int]
    dropped: dict[str, int] = {}  # data rows left out, by reason: "no target", "zero weight"
    notes: list[str] = []  # a sentence for each thing skipped or assumed in reading
    columns: list[ColumnInfo] = []
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    groups: int | None = None
    fingerprint: str  # of the values that were used


class SplitInfo(Struct, kw_only=True):
    """How the evaluated rows were chosen."""

    kind: Literal["all_rows", "holdout", "cross_validation"]
    description: str  # follows "Scored on": "150 rows by 5-fold stratified cross-validation"
    train_rows: int = 0  # of one fit, averaged over folds
    test_rows: int  # the same
    folds: int = 1  # in one repeat
    repeats: int = 1


class ModelInfo(Struct, kw_only=True):
    """Where a model's predictions came from."""

    kind: Literal["trained", "fitted", "stored", "baseline"]
    description: str  # "Random forest", "Probabilities in column p"
    parameters: dict[str, str] = {}  # those that were set
    preprocessing: str | None = None
    chosen: list[dict[str, str]] = []  # what `search` chose, in each fit
    fitted_on_as_many_rows: bool = False  # as the data has, which suggests that they are the same rows
    decision: str | None = None  # a sentence on how labels were decided
    warnings: list[str] = []  # raised by the estimator; they never quote a cell


class Provenance(Struct, kw_only=True):
    """What it takes to make the report again."""

    config: str  # YAML, without folders
    config_fingerprint: str
    seed: int
    versions: dict[str, str]


# ---- Sections ----


class Line(Struct, kw_only=True):
    """Points thinned for drawing, in drawing order, with a pointwise 95% band where there is one."""

    x: list[float]
    y: list[float]
    low: list[float] = []
    high: list[float] = []


class Decile(Struct, kw_only=True):
    """The rows with the highest scores, down to a share of all rows."""

    share: float
    gain: Estimate
    lift: Estimate
    precision: float


class Curves(Struct, kw_only=True):
    """One model's ranking of one class against the rest. Under cross-validation, the mean over folds."""

    model: str
    label: str = field(name="class")
    prevalence: float
    roc_auc: Estimate
    average_precision: Estimate
    roc: Line
    precision_recall: Line
    gain: Line  # lift is y / x
    deciles: list[Decile]


class MeanRoc(Struct, kw_only=True):
    """A ROC curve over more than two classes."""

    model: str
    average: Literal["macro", "micro"]
    roc_auc: Estimate
    roc: Line


class Mistake(Struct, kw_only=True):
    """An off-diagonal cell of a confusion matrix."""

    truth: str
    predicted: str
    count: float
    share: float  # of the rows of `truth`


class ReliabilityBin(Struct, kw_only=True):
    """The rows whose probability lies in a range."""

    start: float
    end: float
    predicted: float
    observed: Estimate


class Calibration(Struct, kw_only=True):
    """One model's probabilities: of the positive class or, above two classes, of the most likely one."""

    bins: list[ReliabilityBin]
    ece: Estimate
    slope: Estimate
    intercept: Estimate
    brier: Estimate
    baseline_brier: float | None
    net_benefit: Line | None = None  # two classes; x is the threshold
    net_benefit_of_all: Line | None = None  # of flagging every row


class Histogram(Struct, kw_only=True):
    """The share of each side's rows in each bin of score. Above two classes the sides are right and wrong answers."""

    edges: list[float]
    positive: list[float]
    negative: list[float]


class OperatingPoints(Struct, kw_only=True):
    """Exact counts of the rows flagged (score at least the cut-off) at some hundreds of rising cut-offs."""

    cutoffs: list[float]  # the last flags nothing
    true_positives: list[float]
    false_positives: list[float]
    positives: float
    negatives: float
    current: int  # the place of the model's threshold, or of the nearest thing to one
    table: list[int]  # the places of about ten cut-offs worth printing, `current` among them


class ThresholdStudy(Struct, kw_only=True):
    """What moving the threshold would do."""

    false_positive_cost: float = 1.0
    false_negative_cost: float = 1.0
    costs_given: bool = False
    points: dict[str, OperatingPoints]
    cost: dict[str, Estimate] = {}  # of a row on average, for each model's own decisions, where costs were given


class SliceValue(Struct, kw_only=True):
    """A value of a slicing column. Its metrics are in `Results.metrics`."""

    value: str
    rows: int
    prevalence: float | None = None
    weak: list[str] = []  # the models that do worse here than overall by the leading metric, after adjustment


class SliceGap(Struct, kw_only=True):
    """The widest gap in a rate between two values of a column. Its interval allows for every pair of values."""

    model: str
    metric: str  # selection_rate, false_positive_rate or false_negative_rate
    highest: str
    lowest: str
    rates: dict[str, Estimate]
    gap: Estimate


class Slicing(Struct, kw_only=True):
    """A slicing column."""

    column: str
    values: list[SliceValue]
    note: str | None = None  # how values were binned, folded or withheld
    gaps: list[SliceGap] = []


class ColumnImportance(Struct, kw_only=True):
    """How much worse the metric gets when a column is shuffled, with the spread over shuffles and folds."""

    column: str
    mean: float
    low: float
    high: float


class Importance(Struct, kw_only=True):
    """Permutation importance on held-out rows, largest first."""

    metric: str
    columns: list[ColumnImportance]
    rows: int
    shuffles: int
    note: str | None = None  # what was skipped to bound the cost


class LearningPoint(Struct, kw_only=True):
    """The leading metric after fitting on some of the training rows."""

    rows: int
    training: float | None
    test: float | None


class FoldScores(Struct, kw_only=True):
    """One metric on each fold: of the evaluated rows or, beside a holdout, of the training rows."""

    model: str
    metric: str
    values: list[float | None]
    mean: float | None
    deviation: float | None


class Example(Struct, kw_only=True):
    """A confident mistake of the best model: the only place where a data row enters the results."""

    row: int
    truth: str
    predicted: str
    confidence: float | None  # the model's probability of the class it predicted
    cells: dict[str, str] = {}
    image: list[list[int]] | None = None  # 0 (paper) to 255 (ink)


# ---- Scheduled runs ----


class GateResult(Struct, kw_only=True):
    """One limit, for one model and one class or slice value."""

    metric: str
    model: str
    passed: bool
    label: str | None = field(default=None, name="class")
    slice: Slice | None = None
    rule: Literal["min", "max", "max_drop"]
    limit: float
    on_bound: bool = False
    value: float | None = None  # what was held against the limit
    reference: float | None = None  # for max_drop, the value in the last run that passed
    message: str


class TrendPoint(Struct, kw_only=True):
    """One run in a trend."""

    created: str
    values: dict[str, tuple[float | None, float | None, float | None]]  # by model: the leading metric, low, high
    passed: bool | None = None  # None without gates
    data_changed: bool = False
    config_changed: bool = False


class Change(Struct, kw_only=True):
    """A metric against the run before."""

    model: str
    metric: str
    previous: float
    difference: float
    low: float | None
    high: float | None
    verdict: Literal["better", "worse", "noise", "same"]


class History(Struct, kw_only=True):
    """This run among the comparable runs before it."""

    runs: int  # earlier runs on file
    trend: list[TrendPoint] = []  # oldest first; the last is this run
    changes: list[Change] = []
    notes: list[str] = []  # unlike runs that were not compared; damaged files


class Results(Struct, kw_only=True):
    """One run. The page is a pure function of it."""

    schema_version: int = SCHEMA_VERSION
    name: str
    title: str
    description: str | None = None
    created: str  # UTC, ISO 8601
    rows: int  # evaluated rows
    classes: list[str]
    positive: str | None
    labels: dict[str, str] = {}  # display names, where they differ
    support: list[int]  # evaluated rows of each class
    data: DataInfo
    split: SplitInfo
    provenance: Provenance
    sections: list[str]
    models: dict[str, ModelInfo]  # in the config's order, then the baseline
    leaderboard: list[str]  # best first by the leading metric, without the baseline
    listed: list[str]  # the listed metrics; the first leads
    metric_info: dict[str, MetricInfo]  # for every metric named anywhere in the results
    gates: list[GateResult] = []
    accepted: bool = False  # the user made this run the reference for max_drop
    findings: list[Finding] = []  # worst first
    metrics: list[MetricRow]  # the baseline has overall rows only
    class_means: list[MetricRow] = []  # precision_macro, recall_micro, f1_weighted and the like
    confusion: dict[str, list[list[int | float]]] = {}  # sums of weights where given; the mean over repeats
    mistakes: dict[str, list[Mistake]] = {}  # the most frequent first
    thresholds: dict[str, float] = {}
    comparisons: list[Comparison] = []
    curves: list[Curves] = []  # the positive class of two; else every class or, of very many, the weakest
    mean_roc: list[MeanRoc] = []
    calibration: dict[str, Calibration] = {}
    histograms: dict[str, Histogram] = {}
    threshold_study: ThresholdStudy | None = None
    slices: list[Slicing] = []
    importance: dict[str, Importance] = {}
    training_scores: dict[str, float] = {}
    learning_curves: dict[str, list[LearningPoint]] = {}
    folds: list[FoldScores] = []
    examples: list[Example] = []
    history: History | None = None

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(gate.passed for gate in self.gates)

    def to_json(self) -> bytes:
        """The results file."""
        return msgspec.json.encode(self, enc_hook=_plain)


def _plain(value: Any) -> Any:
    """A NumPy number as Python's own."""
    return value.tolist()
