"""`--export`: a report's refitted model and its held-out predictions, as files."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalreport.core.display import plural, shorten
from evalreport.core.errors import InputError, ModelError
from evalreport.core.files import check_replaceable, remove_abandoned, write_together, writing
from evalreport.tracking.output.replacing import check_not_inputs
from evalreport.workers import Progress

if TYPE_CHECKING:
    from evalreport.pipeline import Evaluation

MARK = b"evalreport"  # the archive's comment, and a key of the table's metadata
REFITTING = "Refitting on all rows"
_REMEDY = "choose another --export folder or another name"


@dataclass(frozen=True)
class Export:
    """The files of one report."""

    folder: Path
    name: str

    @property
    def model(self) -> Path:
        return self.folder / f"{self.name}.skops"

    @property
    def predictions(self) -> Path:
        return self.folder / f"{self.name}.predictions.parquet"

    def check(self, inputs: Sequence[Path], *, trains: bool) -> None:
        """Refuse, before any training, to replace an input or someone else's file, or to add to the data's folder."""
        paths = [self.predictions, *[self.model] * trains]
        with writing(self.folder):
            check_not_inputs(paths, inputs, _REMEDY)
            for source in inputs:
                is_within = source.is_dir() and self.folder.resolve().is_relative_to(source.resolve())
                if is_within or self.predictions.resolve().match(str(source.resolve())):
                    raise InputError(f"{self.folder}: the next run would read the predictions as data, so {_REMEDY}.")
            for path in (path for path in paths if not _is_ours(path)):
                check_replaceable(path, None, _REMEDY)

    def write(self, evaluation: "Evaluation", progress: Progress | None) -> list[str]:
        """Both files, or neither. It gives a line on each for the terminal."""
        table = evaluation.predictions_table()
        files = {self.predictions: _parquet(table)}
        lines = ["No model was trained here, so none is exported."]
        if (name := evaluation.leading_trained) is not None:
            if progress:
                progress(REFITTING, 0, 0)
            exported = evaluation.refit(name)
            files[self.model] = _skops(exported.pipeline)
            cut = "" if exported.threshold is None else f", with the threshold {exported.threshold:.4g}"
            lines = [f"Model: {self.model} ({shorten(name)}, refitted on all {plural(exported.rows, 'row')}{cut})"]
        self.check([], trains=name is not None)  # again, since training may have taken hours
        write_together(files)
        remove_abandoned(self.folder)
        return [*lines, f"Predictions: {self.predictions}"]


def _parquet(table: Any) -> bytes:
    import pyarrow.parquet as pq

    pq.write_table(table.replace_schema_metadata({MARK: b"predictions"}), content := io.BytesIO())
    return content.getvalue()


def _skops(pipeline: Any) -> bytes:
    import skops.io

    try:
        content = io.BytesIO(skops.io.dumps(pipeline, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    except Exception as error:
        raise ModelError(
            f"skops cannot save this model: {error}. In Python, pickle what report.fit() gives."
        ) from error
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = MARK
    return content.getvalue()


def _is_ours(path: Path) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with suppress(zipfile.BadZipFile, pa.ArrowInvalid):
        if path.is_file() and path.suffix == ".skops":
            with zipfile.ZipFile(path) as archive:
                return archive.comment == MARK
        if path.is_file():
            return MARK in (pq.read_schema(path).metadata or {})
    return False
