import pandas as pd
import pytest

from evalreport.training.estimators.messages import Censor, parameter_texts

CENSOR = Censor(pd.DataFrame({"name": ["Ann O'Hara", "a", None, "two\nlines"], "age": [41.5, 7, 8, 9]}))


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ('Unknown "Ann O\'Hara" in a column', 'Unknown "…" in a column'),
        ("Unknown 'a' and 'two\\nlines'", "Unknown '…' and '…'"),
        ("Row 3 holds -41.5 on 2024-03-01.", "Row … holds … on …."),
        ("[12:01:02] WARNING: /srv/build/learner.cc:7: unused", "WARNING: …:…: unused"),
        (r"Reading C:\Users\ann\data.csv, slowly", "Reading …, slowly"),
        (
            "See https://scikit-learn.org/stable/ and/or l1_ratio",
            "See https://scikit-learn.org/stable/ and/or l1_ratio",
        ),
    ],
)
def test_warnings_lose_cells_and_paths(said, shown):
    assert CENSOR.warnings([said, said]) == [shown]


def test_errors_keep_the_numbers_that_explain_them():
    assert CENSOR.error("n_neighbors = 5 for array=[41.5  7.\n 8.]") == "n_neighbors = 5 for array=…"


def test_parameters_show_no_path_or_address():
    assert parameter_texts({"memory": "/srv/cache", "kernel": object(), "C": 0.1}) == {
        "memory": "…",
        "kernel": "<object object>",
        "C": "0.1",
    }
