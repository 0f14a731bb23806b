"""Fixtures that read data."""

import sqlite3
from contextlib import closing

import pytest

from evalreport.core.errors import InputError
from evalreport.dataset.assembly import load_dataset
from evalreport.validation import load_config


@pytest.fixture
def load(tmp_path):
    """Load text, bytes, a path or Python data. The target is `y`, and the model `m` is the probability `p`."""

    def load(content, *, file="d.csv", model=None, config=None, **dataset):
        dataset, data = {"target": "y"} | dataset, None
        if isinstance(content, str | bytes):
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
            dataset["path"] = tmp_path / file
        elif hasattr(content, "is_file"):
            dataset["path"] = content
        else:
            data = content
        values = {"dataset": dataset, "models": {"m": model or {"probability": "p"}}} | (config or {})
        return load_dataset(load_config(values), data)

    return load


@pytest.fixture
def refusal(load):
    """The message with which `load` refuses."""

    def refusal(*arguments, **options):
        with pytest.raises(InputError) as caught:
            load(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def as_csv():
    """A file with the feature `x`, whose cells are quoted, beside a target."""

    def as_csv(cells, separator=",", name="x"):
        return f"y{separator}{name}\n" + "".join(f'{at % 2}{separator}"{cell}"\n' for at, cell in enumerate(cells))

    return as_csv


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a frame to a path under the test's folder, in the format that its ending names."""

    def write(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        elif path.suffix == ".jsonl":
            content.to_json(path, orient="records", lines=True, double_precision=15, date_format="iso")
        elif path.suffix == ".feather":
            content.reset_index(drop=True).to_feather(path)
        elif path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                content.to_sql("scores", database, index=False)
        else:
            writers = {".parquet": content.to_parquet, ".xlsx": content.to_excel}
            writers.get(path.suffix, content.to_csv)(path, index=False)
        return path

    return write


def scores(dataset, model="m"):
    return dataset.stored[model].score.tolist()
