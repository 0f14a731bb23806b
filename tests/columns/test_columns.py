from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

quick = settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
NAN = np.nan


@pytest.fixture
def read(load, as_csv):
    return lambda cells, separator=",", **keys: load(as_csv(cells, separator), model="lda", **keys).frame["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "0,5", "1.000"], [1234.5, 0.5, 1000]),
        (["1 234,5", "1\xa0000", "2\u202f000"], [1234.5, 1000, 2000]),
        (["1'234.50", "7"], [1234.5, 7]),
        (["12,34,567.5", "1"], [1234567.5, 1]),
        (["7.1%", "100 %", "0"], [0.071, 1, 0]),
        (["$1,200.50", "-$3", "($4.00)", "5"], [1200.5, -3, -4, 5]),
        (["3,50 €", "−2 €"], [3.5, -2]),
        (["12.5-", "+3", "1e-3", "2E+2"], [-12.5, 3, 0.001, 200]),
        (["36 months", "60 months"], [36, 60]),
        (["1", "NA", "?", "", "#DIV/0!", "null", "-", "2"], [1, NAN, NAN, NAN, NAN, NAN, NAN, 2]),
        (["0.5", "inf", "-Infinity", "1e999"], [0.5, NAN, NAN, NAN]),
    ],
)
def test_numbers(read, cells, expected):
    np.testing.assert_equal(read(cells, ";").to_numpy(), expected)


@quick
@given(st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=6), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_with_any_marks(read, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert read(cells, ";").tolist() == [amount / 100 for amount in cents]


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=6))
def test_floats_keep_every_bit(read, values):
    assert read(map(repr, values)).tolist() == values


def test_a_mark_that_could_be_either_needs_the_key_or_other_evidence(load, read, refusal, as_csv):
    cells = ["800", "1.250", "2.500"]
    message = refusal(as_csv(cells, ";"), model="lda")
    assert all(words in message for words in ("d.csv:3", "1.250", "dataset.decimal"))
    assert read(cells, ";", decimal=",").tolist() == [800, 1250, 2500]
    assert read(cells, ";", decimal=".").tolist() == read(cells, ",").tolist() == [800, 1.25, 2.5]
    dataset = load("y;p;w\n0;0,5;1.250\n1;0,7;800\n", weight="w")
    assert dataset.sample.weight.tolist() == [1250, 800]
    assert "decimal mark" in dataset.info.notes[0]


@pytest.mark.parametrize(
    ("cells", "culprit"),
    [
        (["1", "2", "three", "4"], "three"),
        (["0.5", "0.7", "0,9"], "0,9"),
        (["10%", "20%", "30"], '"30"'),
        (["$1", "$2", "$4", "€3"], "€3"),
        ([*map(str, range(20)), *["unknown"] * 40], "unknown"),
        (["2024-01-05", "2024-01-06", "2024-02-30"], "2024-02-30"),
        (["31/01/2024", "30/01/2024", "01/29/2024"], "01/29/2024"),
    ],
)
def test_a_stray_cell_is_named(refusal, as_csv, cells, culprit):
    assert culprit in refusal(as_csv(cells), model="lda")


def test_keys_settle_a_stray_word(read):
    cells = ["1", "2", "refused", "-999.0"]
    np.testing.assert_equal(read(cells, missing=["Refused", -999]).to_numpy(), [1, 2, NAN, NAN])
    assert read(cells, categorical=["x"]).tolist() == cells


def test_a_true_mixture_is_categories_with_a_note(load, as_csv):
    info = load(as_csv(["0", "1", "2", "3+"] * 10), model="lda").info
    assert info.columns[0].kind == "category"
    assert info.notes == ['Column "x" holds 30 numbers and 10 other values, all read as categories.']


def test_text_that_only_looks_like_something_else(read):
    assert read(["08123", "10115"]).tolist() == ["08123", "10115"]
    assert read(["None", "Basic", "NA", "?"]).fillna("gap").tolist() == ["None", "Basic", "gap", "gap"]
    assert read(["NA", "EMEA", "APAC"]).tolist() == ["NA", "EMEA", "APAC"]
    assert read(["TRUE", "false"]).tolist() == [True, False]


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%y"],
        *["%B %d, %Y", "%d%b%Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y-%m", "%b-%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"],
        *["%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%d %H:%M:%SZ", "%Y-%m-%dT%H:%M:%S+02:00", "%d/%m/%Y %H:%M -0530"],
    ],
)
def test_dates_agree_with_pandas(read, spelling):
    moments = [datetime(2024, 1, 31, 0, 5, 9), datetime(1999, 3, 4, 12, 0), datetime(2025, 12, 1, 23, 59, 1, 250)]
    cells = [moment.strftime(spelling) for moment in moments]
    zoned = spelling.replace("+02:00", "%z").replace("-0530", "%z")
    assert read(cells).tolist() == pd.to_datetime(cells, format=zoned, utc=True).tz_localize(None).tolist()


def test_day_and_month_that_could_be_either_need_the_key(read, refusal, as_csv):
    cells = ["01/01/2024", "03/04/2024"]
    message = refusal(as_csv(cells), model="lda")
    assert all(words in message for words in ("d.csv:3", "03/04/2024", "dataset.day_first"))
    assert read(cells, day_first=True)[1] == datetime(2024, 4, 3)
    assert read(cells, day_first=False)[1] == datetime(2024, 3, 4)


@pytest.mark.parametrize("error", ["#WERT!", "#NV", "#¡VALOR!", "#¿NOMBRE?", "#N/D", "#ДЕЛ/0!", "#ÉRTÉK!"])
def test_spreadsheet_errors_are_missing_in_any_language(load, as_csv, error):
    np.testing.assert_array_equal(load(as_csv(["3", error, "5", "4"]), model="lda").frame["x"], [3, NAN, 5, 4])
    assert load(as_csv(["a", error, "#win!", "#FF0000"]), model="lda").info.columns[0].missing == 1


def test_times_of_day_are_hours(load, as_csv):
    dataset = load(as_csv([*(f"{hour}:30" for hour in range(24)), "1:15:36 PM", ""]), model="lda")
    np.testing.assert_allclose(dataset.frame["x"], [*np.arange(24) + 0.5, 13.26, NAN])
    assert dataset.features == ["x"]
