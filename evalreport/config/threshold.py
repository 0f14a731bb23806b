"""The keys of `threshold`: how a score becomes a decision, and what mistakes cost."""

from typing import Self

from pydantic import Field, model_validator

from evalreport.config.values import ConfigMapping, Number, Share


class Costs(ConfigMapping):
    """What each kind of mistake costs, in any one unit."""

    false_positive: Number = Field(gt=0, description="The cost of a false alarm.")
    false_negative: Number = Field(gt=0, description="The cost of a miss.")


class ThresholdConfig(ConfigMapping):
    """How a score becomes a decision, for two classes. Give one key, or a bare number."""

    short_key = "value"
    is_one_of = True

    value: Number | None = Field(None, description="Positive when the score is at least this.")
    costs: Costs | None = Field(None, description="Choose the threshold with the least total cost.")
    maximize: str | None = Field(None, description="Choose the threshold with the best value of a label metric.")
    recall: Share | None = Field(None, description="Choose the highest threshold that reaches this recall.")
    precision: Share | None = Field(None, description="Choose the lowest threshold that reaches this precision.")
    top: Share | None = Field(None, description="Choose the threshold that flags this share of rows.")

    @property
    def columns(self) -> dict[str, str]:
        """The columns that hold costs, by kind of mistake."""
        return {kind: cost for kind, cost in self.costs or () if isinstance(cost, str)}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.given(*type(self).model_fields)) != 1:
            raise ValueError("give a number, or exactly one of costs, maximize, recall, precision and top")
        return self
