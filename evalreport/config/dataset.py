"""The keys of `dataset`: where the rows live, how to read them, and the roles of their columns."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalreport.config.places import Places, Variable, Wanted, listed
from evalreport.config.values import ConfigMapping, Params, Role, Text, Texts


class SourceConfig(ConfigMapping):
    """Where some rows live, and how to read them."""

    short_key = "path"

    path: Places | None = Field(
        None, description="A file, folder, glob or list of them, relative to the config; or s3://, gs:// or az://."
    )
    database: Variable | None = Field(None, description="The environment variable that holds a database's URL.")
    table: Text | None = Field(None, description="The table or view of a database or a SQLite file.")
    query: str | None = Field(None, description="A SELECT, in place of `table`. On a server it needs --allow-code.")
    where: dict[Text, Wanted] = Field({}, description="Keep the rows in which each of these columns has a given value.")
    id: Text | None = Field(None, description="The column that names a row, on which `join` and `by` match.")
    timeout: float = Field(60, gt=0, le=86_400, description="The seconds for which a server may stay silent.")
    header: bool | None = Field(
        None, description="Whether a row names the columns. If not, they are `column_1`, `column_2` and so on."
    )
    sheet: Text | None = Field(None, description="The sheet of a workbook, where several fit.")
    encoding: str | None = Field(None, description="The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
    separator: str | None = Field(None, description="What separates the cells, where that is ambiguous.")

    @property
    def conditions(self) -> dict[str, list[str]]:
        """The values that `where` keeps, by column."""
        return {column: [it] if isinstance(it, str) else it for column, it in self.where.items()}

    @property
    def label(self) -> str:
        """What a report calls the source: its last part, and so no folder, bucket or host."""
        if self.database:
            return (self.table or "a query").rpartition(".")[2]
        first, *others = [place.name or "a folder" for place in listed(self.path)]
        return f"{first} and {len(others):,} more" if others else first

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        for clash in (self.given("path", "database"), self.given("table", "query")):
            if len(clash) > 1:
                raise ValueError(f"give {clash[0]} or {clash[1]}, not both")
        if self.database and not self.given("table", "query"):
            raise ValueError("database needs table or query")
        if (keys := self.given("table", "query")) and not self.given("path", "database"):
            raise ValueError(f"{keys[0]} goes with database, or with the path of a SQLite file")
        return self


class DatasetConfig(SourceConfig):
    """The data, and the roles of its columns."""

    short_key = "name"

    name: str | None = Field(None, description="A built-in dataset.")
    params: Params = Field({}, description="Passed to the built-in dataset's loader.")
    join: SourceConfig | None = Field(
        None, description="More columns, such as late labels, matched on `id`: a path, or a mapping of the keys above."
    )
    task: str | None = Field(None, description="What is predicted: `classification`, which is the default.")
    target: Text | None = Field(None, description="The column with the true class.")
    positive: Text | None = Field(None, description="Of two classes, the one to detect.")
    classes: Texts | None = Field(None, min_length=2, description="Every class, in the order and spelling to show.")
    labels: dict[Text, Text] = Field({}, description="Display names for classes.")
    missing: Texts = Field([], description="More spellings of a missing cell.")
    features: Texts | None = Field(None, min_length=1, description="The only columns to train on.")
    exclude: Texts = Field([], description="Columns not to train on.")
    categorical: Texts = Field([], description="Columns to read as categories, although they look like numbers.")
    text: Texts = Field([], description="Columns of free text to train on, as TF-IDF.")
    weight: Text | None = Field(None, description="A column of sampling weights, for fitting and for every metric.")
    group: Role = Field(
        None, description="A column whose values are never on both sides of a split. Found unasked, unless `false`."
    )
    time: Role = Field(
        None, description="A column by which test rows are later than training rows. Found unasked, unless `false`."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where `1.250` is ambiguous.")
    day_first: bool | None = Field(None, description="Whether `03/04/2024` is in April, where that is ambiguous.")

    def reading(self, source: SourceConfig) -> Self:
        """The same roles and spellings, for rows that live elsewhere."""
        keys = {key: getattr(source, key) for key in SourceConfig.model_fields}
        return self.model_copy(update=keys | {"id": source.id or self.id, "join": None})

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        if isinstance(value, Path) or (isinstance(value, str) and {".", "/"} & set(value)):
            raise ValueError(f"a file needs its target column: write {{path: {value}, target: COLUMN}}")
        return cls.expanded(value)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name and self.given("path", "database"):
            raise ValueError("give name (a built-in dataset) or path (a file), not both")
        if self.join and not self.join.given("path", "database"):
            raise ValueError("join needs a path or a database")
        if self.join and self.id is None:
            raise ValueError("join needs id: the column that names a row on both sides")
        if not self.name and self.target is None:
            raise ValueError("target is missing. Name the column that holds the true class")
        if self.params and not self.name:
            raise ValueError("params go with name: they are passed to a built-in dataset's loader")
        for key in ("exclude", "categorical"):
            if both := [name for name in self.text if name in getattr(self, key)]:
                raise ValueError(f'"{both[0]}" is under both text and {key}. Keep one of them')
        if self.features and self.exclude:
            raise ValueError("give features or exclude, not both")
        return self
