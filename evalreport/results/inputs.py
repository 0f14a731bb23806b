"""What was evaluated: the data, the split and the models."""

from typing import Literal

from msgspec import Struct


class ColumnInfo(Struct, kw_only=True):
    """A feature, or a column that would have been one. It never holds a cell."""

    name: str
    kind: Literal["number", "category", "boolean", "date", "text"]
    missing: int = 0
    left_out: str | None = None  # why: "a row index", "an identifier", "free text", "constant", "empty"
    identifier: bool = False  # it looks like one, whether or not it was left out
    repeats: bool = False  # an identifier that many rows share, such as a customer's


class Imbalance(Struct, kw_only=True):
    """A column in which the rows that are used plainly differ from those that the join left without a partner."""

    column: str
    distance: float  # total variation, from 0 for one distribution to 1 for no overlap
    means: tuple[float, float] | None = None  # of numbers: in the rows that are used, and in the others


class JoinInfo(Struct, kw_only=True):
    """How two tables matched."""

    source: str  # the joined table, named as the dataset is
    matched: int  # the dataset's rows
    unmatched: int
    unused: int  # the joined table's rows that match none
    compared: int = 0  # the columns in which imbalance was looked for
    imbalances: list[Imbalance] = []  # the largest first

    @property
    def sentence(self) -> str:
        """The counts of both sides."""
        own = f"{self.matched:,} of {self.matched + self.unmatched:,} rows have a match in {self.source}"
        return f"{own}, and {self.unused:,} of its rows {'has' if self.unused == 1 else 'have'} none here."


class DataInfo(Struct, kw_only=True):
    """The dataset in figures."""

    source: str  # a built-in's name, the last part of a path, a table's name, or "a table in Python"
    builtin: bool = False
    credit: str | None = None
    target: str
    rows: int  # usable rows, training and test together
    class_rows: list[int]
    dropped: dict[str, int] = {}  # data rows left out, by reason: "no target", "zero weight" and so on
    dropped_test: int = 0  # how many of them were test rows of `split.test` or `split.column`
    notes: list[str] = []  # a sentence for each thing skipped or assumed in reading
    join: JoinInfo | None = None
    columns: list[ColumnInfo] = []
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    groups: int | None = None
    grouped_share: float = 1.0  # of the rows, those that have a value in a found group
    found: list[str] = []  # which of "group" and "time" the config did not name
    found_notes: list[str] = []  # for each, a few sentences on what was found and how to turn it off
    fingerprint: str  # of the values that were used

    @property
    def unit(self) -> str:
        """What a count or a share is of."""
        return "weighted row" if self.weight else "row"


class SplitInfo(Struct, kw_only=True):
    """How the evaluated rows were chosen."""

    kind: Literal["all_rows", "holdout", "cross_validation"]
    description: str  # follows "Scored on": "150 rows by 5-fold stratified cross-validation"
    train_rows: int = 0  # of one fit, averaged over folds
    test_rows: int  # the same
    folds: int = 1  # in one repeat
    repeats: int = 1
    group: str | None = None  # the columns used, named or found
    time: str | None = None


class StepInfo(Struct, kw_only=True):
    """One stage of a pipeline."""

    title: str  # its class
    parameters: dict[str, str] = {}  # the plain ones that differ from their defaults
    members: dict[str, list["StepInfo"]] = {}  # the estimators within it, each as its own stages


class ModelInfo(Struct, kw_only=True):
    """Where a model's predictions came from."""

    kind: Literal["trained", "fitted", "stored", "baseline"]
    description: str  # "Random forest", "Probabilities in column p"
    parameters: dict[str, str] = {}  # those that were set
    preprocessing: str | None = None
    steps: list[StepInfo] = []  # after the preprocessing; none for a lone estimator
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
    lacks: list[str] | None = None  # what else it takes, beside the config and the data; None if not recorded
