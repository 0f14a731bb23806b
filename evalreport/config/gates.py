"""The keys of a gate, and which of them go together."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from evalreport.config.values import ConfigMapping, Number, SliceSpec, Text, as_text


class GateConfig(ConfigMapping):
    """A limit that a run must meet, or else exit with status 3."""

    metric: Annotated[str, BeforeValidator(as_text)] = Field(
        "", description="The metric, which joins the listed ones; or `rows`, for the number of evaluated rows."
    )
    finding: str | None = Field(None, description="In place of a metric: fail if this finding is raised.")
    min: Number | None = Field(None, description="The lowest value that passes.")
    max: Number | None = Field(None, description="The highest value that passes.")
    max_drop: Number | None = Field(None, ge=0, description="How much worse it may be than the reference.")
    sure: bool = Field(False, description="With `max_drop`, on new rows: fail only if the drop is more than noise.")
    against: Text | None = Field(None, description="A champion. The model must surely be no worse, on the same rows.")
    margin: Number | None = Field(None, ge=0, description="With `against`: how much worse it may be. By default, 0.")
    model: Text | None = Field(None, description="One model. By default every model but the baseline must pass.")
    label: Text | None = Field(None, alias="class", description="Gate the metric of one class.")
    slice: SliceSpec | None = Field(None, description="A column, or a list to cross. Each value must pass.")
    bound: bool = Field(False, description="Hold the worse end of the 95% interval to the limit, not the estimate.")

    @property
    def counts_rows(self) -> bool:
        """Whether it is a gate on the number of rows."""
        return self.metric.lower() == "rows"

    @property
    def is_on_metric(self) -> bool:
        """Whether it names a metric."""
        return self.finding is None and not self.counts_rows

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.finding is not None:
            if (
                self.given("min", "max", "max_drop", "sure", "against", "margin", "label", "slice", "bound")
                or self.metric
            ):
                raise ValueError("a gate on a finding takes no other key but model")
            return self
        if not self.metric:
            raise ValueError("a gate needs a metric or a finding")
        if self.counts_rows and (keys := self.given("max_drop", "against", "model", "bound")):
            raise ValueError(f"a gate on rows takes min or max, and not {keys[0]}")
        if not self.given("min", "max", "max_drop", "against"):
            raise ValueError("a gate needs min, max, max_drop or against")
        for key, needed in (("sure", "max_drop"), ("margin", "against")):
            if self.given(key) and not self.given(needed):
                raise ValueError(f"{key} goes with {needed}")
        if self.sure and self.bound:
            raise ValueError("give sure or bound, not both: one lets a doubtful drop pass, and the other fails it")
        if self.against is not None and self.against == self.model:
            raise ValueError("a model cannot be held against itself")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so nothing could pass")
        if self.label is not None and self.slice is not None:
            raise ValueError("give class or slice, not both")
        return self
