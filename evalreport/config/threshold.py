"""The keys of `threshold`: how a score becomes a decision, and what mistakes cost."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainValidator, WithJsonSchema, model_validator

from evalreport.config.values import ConfigMapping, Number, Share

RULES = ("value", "maximize", "recall", "precision", "top")  # alternatives; without one, `costs` chooses
RATES = ("recall", "precision")
LARGEST_COST = 1e30  # its fourth power, which a paired test takes, must stay finite


def _cost(value: Any) -> float | str:
    """A number, or else the name of a column."""
    if isinstance(value, bool) or bool(getattr(value, "shape", None)):
        value = None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        if isinstance(value, str) and value.strip():
            return str(value).strip()
        raise ValueError("expected a number, or the name of a column") from None
    if not 0 < number <= LARGEST_COST:
        raise ValueError(f'expected a finite number above 0, or the name of a column, not "{value}"')
    return number


def _top(value: float) -> float:
    if value > 1 and value % 1:
        raise ValueError(f"above 1 it counts rows, so {value:g} must be whole. Write 2.5% as 0.025")
    return int(value) if value > 1 else value


Cost = Annotated[
    float | str,
    PlainValidator(_cost),
    WithJsonSchema({"anyOf": [{"type": "number", "exclusiveMinimum": 0}, {"type": "string"}]}),
]


class Costs(ConfigMapping):
    """What each kind of mistake costs, in any one unit."""

    false_positive: Cost = Field(description="The cost of a false alarm: a number, or a column with each row's own.")
    false_negative: Cost = Field(description="The cost of a miss: a number, or a column with each row's own.")


class ThresholdConfig(ConfigMapping):
    """How a score becomes a decision, for two classes. Give one rule or a bare number, and `costs` if you know them."""

    short_key = "value"

    value: Number | None = Field(None, description="Positive when the score is at least this.")
    costs: Costs | None = Field(
        None, description="Choose the threshold with the least total cost. Beside another rule, only price that one."
    )
    maximize: str | None = Field(None, description="Choose the threshold with the best value of a label metric.")
    recall: Share | None = Field(None, description="Choose the highest threshold that reaches this recall.")
    precision: Share | None = Field(None, description="Choose the lowest threshold that reaches this precision.")
    top: Annotated[Number, Field(gt=0), AfterValidator(_top)] | None = Field(
        None, description="Choose the threshold that flags this share of rows or, above 1, at most this many."
    )
    sure: bool = Field(False, description="With `recall` or `precision`: hold it on new rows, with 95% confidence.")

    @property
    def aim(self) -> str:
        """The key that decides the threshold."""
        return next(iter(self.given(*RULES)), "costs")

    @property
    def count(self) -> int | None:
        """The budget, if it is a number of rows."""
        return int(self.top) if self.top is not None and self.top > 1 else None

    def share(self, rows: int) -> float | None:
        """The budget, if there is one, as a share of all the scored rows."""
        return self.top if self.count is None else self.count / rows

    @property
    def columns(self) -> dict[str, str]:
        """The columns that hold costs, by kind of mistake."""
        return {kind: cost for kind, cost in self.costs or () if isinstance(cost, str)}

    @staticmethod
    def displaced_by(key: str) -> set[str]:
        """The keys that give way when `--set` gives this one. A rule replaces the other rule, and keeps the costs."""
        return {*RULES, *([] if key in RATES else ["sure"])} - {key} if key in RULES else set()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(rules := self.given(*RULES)) > 1:
            raise ValueError(f"give exactly one of {rules[0]} and {rules[1]}. Only costs may stand beside another rule")
        if self.sure and self.aim not in RATES:
            raise ValueError("sure goes with recall or precision")
        if not rules and self.costs is None:
            raise ValueError("give a number, or one of costs, maximize, recall, precision and top")
        if self.sure and getattr(self, self.aim) == 1:
            raise ValueError(f"no number of rows can make sure of a {self.aim} of 1. Aim lower, such as at 0.99")
        return self
