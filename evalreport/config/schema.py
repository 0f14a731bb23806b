"""The keys of a config, each with its default and its description. The reference and the JSON Schema follow from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    WithJsonSchema,
    model_validator,
)

from evalreport.config.dataset import DatasetConfig
from evalreport.config.gates import GateConfig
from evalreport.config.origin import Location, Origin
from evalreport.config.places import Places
from evalreport.config.threshold import ThresholdConfig
from evalreport.config.values import (
    CalibrationMethod,
    ColumnSpec,
    ConfigMapping,
    Ignored,
    MetricName,
    Params,
    SliceSpec,
    Steps,
    Text,
    Texts,
    UserPath,
    as_items,
    as_list,
    check_name,
    name_or_object,
)
from evalreport.config.yaml_values import typed
from evalreport.core.errors import ConfigError
from evalreport.protocols.analysis import default_sections
from evalreport.results.estimates import BASELINE

MOST_MODELS = 50
CROSS = " × "
DEFAULT_FOLDS = 5
DEFAULT_SECTIONS = "default"  # among `sections`, it stands for them all
CLASS_KEYS = ("probability", "score", "logits")  # each takes a column, a pattern, or a column for each class
NUMBER_KEYS = (*CLASS_KEYS, "confidence")
TASK_KEYS = frozenset(
    {"positive", "classes", "labels", "threshold", "calibrate", "examples", *NUMBER_KEYS}
)  # not every task takes them
STORED_KEYS = ("predicted", *NUMBER_KEYS)  # the keys of a model that name its columns


class ModelConfig(ConfigMapping):
    """One model: trained here (`type`), already fitted (`path`), or stored predictions (columns of the dataset)."""

    short_key = "type"

    type: Annotated[Any, AfterValidator(name_or_object), WithJsonSchema({"type": "string"})] = Field(
        None, description="A short name or a classifier's import path. In Python, also an estimator, fitted or not."
    )
    params: Params = Field({}, description="Passed to the classifier. A mapping with `type` is an estimator.")
    search: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(typed)] = Field(
        {}, description="Values to try for each parameter, inside the training rows only."
    )
    steps: Steps = Field([], description="Transformers and samplers to run between the preprocessing and the model.")
    calibrate: CalibrationMethod | None = Field(
        None, description="Turn its scores into calibrated probabilities, learnt on held-out rows."
    )
    preprocess: bool | None = Field(
        None, description="Impute, encode and scale as the model needs. On, except for pipelines and fitted models."
    )
    path: UserPath | None = Field(
        None, description="A fitted model in a skops file; pickle and joblib need --allow-code."
    )
    classes: Texts | None = Field(
        None,
        min_length=2,
        description="The classes in order, for a column of vectors or a fitted model that knows them by number only.",
    )
    predicted: Text | None = Field(None, description="The column of predicted labels. It wins over a default cut.")
    probability: ColumnSpec | None = Field(
        None,
        description="The positive class's column, a pattern such as `p_*`, a column for each class, or one of vectors.",
    )
    score: ColumnSpec | None = Field(None, description="As `probability`, for numbers that only rank.")
    logits: ColumnSpec | None = Field(None, description="As `probability`, before the softmax or the sigmoid.")
    confidence: Text | None = Field(None, description="With `predicted`, two classes: that label's probability.")
    by: Text | None = Field(
        None, description="In a long table, the column that names the model. It needs `dataset.id`."
    )

    @property
    def is_stored(self) -> bool:
        """Whether the model is columns of the dataset."""
        return self.type is None and self.path is None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        numbers = self.given(*NUMBER_KEYS)
        sources = self.given("type", "path") + (self.given("predicted") + numbers)[:1]
        if not sources:
            raise ValueError("say where the model comes from: type, path, predicted, probability, logits or score")
        for clash in (sources, numbers):
            if len(clash) > 1:
                raise ValueError(f"give {clash[0]} or {clash[1]}, not both")
        if self.confidence is not None and self.predicted is None:
            raise ValueError("confidence needs predicted: it is the probability of the predicted label")
        if self.is_stored and self.classes and not self.given(*CLASS_KEYS):
            raise ValueError("classes goes with a fitted model or a column of vectors: labels name their classes")
        if self.by is not None and not self.is_stored:
            raise ValueError("by goes with stored predictions")
        if self.type is None and (self.params or self.search or self.steps or self.preprocess):
            raise ValueError("params, search, steps and preprocess go with type: only such a model is trained")
        if self.calibrate and self.is_stored and not numbers:
            raise ValueError("calibrate needs a probability, logits or a score: labels cannot be calibrated")
        return self


class SplitConfig(ConfigMapping):
    """Which rows train and which test. The default is five folds."""

    folds: int | None = Field(None, ge=2, le=100, description="Cross-validate; beside a test set, its training rows.")
    repeats: int = Field(1, ge=1, le=100, description="Repeat the cross-validation with other folds.")
    test_size: float | None = Field(None, gt=0, lt=1, description="The share of rows to hold out.")
    test: Places | None = Field(None, description="Separate test rows, in any form that `dataset.path` takes.")
    column: Text | None = Field(None, description="A column holding `train` and `test`.")
    stratify: bool = Field(True, description="Keep the class balance the same on both sides.")

    @property
    def has_holdout(self) -> bool:
        """Whether one test set is set aside."""
        return bool(self.given("test_size", "test", "column"))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(holdouts := self.given("test_size", "test", "column")) > 1:
            raise ValueError(f"give {holdouts[0]} or {holdouts[1]}, not both")
        if not holdouts and self.folds is None:
            self.folds = DEFAULT_FOLDS
        if self.repeats > 1 and self.folds is None:
            raise ValueError("repeats needs folds")
        return self


class ExamplesConfig(ConfigMapping):
    """Show the most confident mistakes. This is the only way for data rows to enter a report."""

    short_key = "count"

    count: int = Field(20, ge=0, le=500, description="How many.")
    columns: Texts = Field([], description="The columns to show beside each.")


class Config(ConfigMapping):
    """One report."""

    name: Annotated[Text, AfterValidator(check_name)] = Field(
        "report", description="The stem of the output files. By default, the config file's."
    )
    title: Text | None = Field(None, max_length=300, description="The page's heading.")
    description: Text | None = Field(None, description="Plain text shown under the title.")
    dataset: DatasetConfig = Field(description="A built-in dataset's name, or a mapping.")
    model: ModelConfig | None = Field(None, description="One model: a short name, an import path or a mapping.")
    models: dict[Text, ModelConfig] = Field(
        {}, max_length=MOST_MODELS, description="Several models by name, or a list of short names."
    )
    split: SplitConfig | None = Field(None, description="Which rows train and which test.")
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes every random choice.")
    metrics: Annotated[list[MetricName], BeforeValidator(as_list)] = Field(
        [], max_length=100, description="The metrics to report. The first ranks the models."
    )
    sections: Texts = Field(
        default_sections(),
        min_length=1,
        description="The sections of the page, in order. `default` stands for the usual ones.",
    )
    threshold: ThresholdConfig | None = Field(None, description="How a score becomes a decision.")
    slices: Annotated[list[SliceSpec], BeforeValidator(as_list, json_schema_input_type=list[SliceSpec] | Text)] = Field(
        [],
        description="Columns within whose values the metrics are reported. A list among them crosses its columns.",
    )
    examples: ExamplesConfig | None = Field(None, description="Show the most confident mistakes.")
    template: UserPath | None = Field(None, description="A folder whose templates extend or replace the built-in ones.")
    gates: list[GateConfig] = Field([], description="Limits that the run must meet.")
    ignore: Annotated[list[Ignored], BeforeValidator(as_items, json_schema_input_type=list[Ignored] | Ignored)] = Field(
        [],
        description="Findings that are understood, wholly or for some columns. They fail nothing.",
    )

    _origin: Origin = PrivateAttr(default_factory=Origin)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        """Fill `models` from `model`, and list the slices that gates need."""
        if self.model is not None:
            if self.models:
                raise ValueError("give model or models, not both")
            self.models = {model_name(self.model.type): self.model}
        if not self.models:
            raise ValueError("model is missing. Add one, such as `model: logistic_regression`")
        if BASELINE in self.models:
            raise ValueError(f"the name {BASELINE} is taken by the no-skill model. Call yours something else")
        if len(splitting := {model.by for model in self.models.values()} - {None}) > 1:
            raise ValueError("every by must name the same column")
        if splitting and self.dataset.id is None:
            raise ValueError("by needs dataset.id: the column on which the models' rows are paired")
        self.slices = list(dict.fromkeys([*self.slices, *(gate.slice for gate in self.gates if gate.slice)]))
        listed = (default_sections() if name == DEFAULT_SECTIONS else [name] for name in self.sections)
        self.sections = list(dict.fromkeys(name for names in listed for name in names))
        return self

    @property
    def origin(self) -> Origin:
        """Where the config came from."""
        return self._origin

    @property
    def trains(self) -> bool:
        """Whether any model has a type, and so may have to be fitted."""
        return any(model.type is not None for model in self.models.values())

    @property
    def by(self) -> str | None:
        """The column that names the model of each row, if the table is long."""
        return next((model.by for model in self.models.values() if model.by is not None), None)

    @property
    def slicings(self) -> dict[str, tuple[str, ...]]:
        """The columns of each slicing, by its name."""
        return {slicing_name(spec): (spec,) if isinstance(spec, str) else spec for spec in self.slices}

    @property
    def slice_columns(self) -> list[str]:
        """Each column that a slicing uses."""
        return list(dict.fromkeys(column for columns in self.slicings.values() for column in columns))

    def ignores(self, code: str, columns: Sequence[str]) -> bool:
        """Whether a finding about some columns is listed as understood."""
        named = [name for entry in self.ignore if isinstance(entry, dict) for name in entry.get(code, [])]
        listed = {part.casefold() for name in named for part in (name, *name.split(CROSS))}
        return code in self.ignore or (bool(columns) and listed >= {name.casefold() for name in columns})

    def resolve(self, path: Path) -> Path:
        """A path in the config, as seen from the working directory."""
        return self._origin.resolve(path)

    def model_location(self, name: str) -> Location:
        """Where a model is written."""
        return ("model",) if self.model is not None else ("models", name)

    def error(self, location: Location, message: str) -> ConfigError:
        """An error that points at a key, for what only shows once the data is read."""
        return ConfigError(self._origin.describe(location, message))


def slicing_name(spec: str | tuple[str, ...]) -> str:
    """What the results call a column, or crossed ones."""
    return spec if isinstance(spec, str) else CROSS.join(spec)


def model_name(model_type: Any) -> str:
    """The name of a model that was given none."""
    return model_type.rpartition(".")[2] if isinstance(model_type, str) else "model"


def mapping_at(location: Location) -> type[ConfigMapping] | None:
    """The kind of mapping that the schema has at a place in a config, if it has one."""
    mapping: type[ConfigMapping] | None = Config
    for at, part in enumerate(location):
        if mapping and isinstance(part, str) and location[:at] != ("models",):  # a model's name is no key
            annotation = mapping.model_fields[part].annotation if part in mapping.model_fields else None
            kinds = (kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type))
            mapping = next((kind for kind in kinds if issubclass(kind, ConfigMapping)), None)
    return None if location == ("models",) else mapping
