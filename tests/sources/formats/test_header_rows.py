import io

import pandas as pd
import pytest

from tests.loading import scores

P = [0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6]
BODY = "".join(f"{p},{at + 1.5},{'ripe' if at % 2 else 'green'}\n" for at, p in enumerate(P))
HEADERLESS = {"target": "column_3", "positive": "ripe", "model": {"probability": "column_1"}}


@pytest.fixture(params=["csv", "xlsx"])
def saved(request, write):
    def saved(text):
        if request.param == "csv":
            return write("d.csv", text)
        path = write("d.xlsx", "")
        pd.read_csv(io.StringIO(text), header=None, dtype=str, keep_default_na=False).to_excel(
            path, header=False, index=False
        )
        return path

    return saved


@pytest.mark.parametrize("above", ["", "\ufeff", "Fruit of the week,,\n"])
def test_a_file_without_a_header_keeps_its_first_row(load, saved, above):
    assert scores(load(saved(above + BODY), header=False, **HEADERLESS)) == P


@pytest.mark.parametrize("target", ["green", "ripe", "column_3"])
def test_a_cell_is_not_taken_for_a_name(refusal, saved, target):
    assert "header: false" in refusal(saved(BODY), target=target, model="lda")


def test_a_header_is_not_taken_for_a_row(refusal, saved):
    assert ":1" in refusal(saved("p,x,y\n" + BODY), header=False, **HEADERLESS)


@pytest.mark.parametrize(("header", "target"), [("0,1,y", "y"), ("400.5,401.0,y", "y"), ("p,x,ripe", "ripe")])
def test_names_may_be_numbers_or_a_class(load, header, target):
    assert load(f"{header}\n{BODY}", target=target, positive="ripe", model="lda").info.rows == 8


def test_the_key_settles_a_header_that_reads_as_data(load, refusal):
    text = "0.5,2.5,1\n" + BODY.replace("ripe", "1").replace("green", "0")
    assert "header: true" in refusal(text, target="1", model="lda")
    assert load(text, target="1", model="lda", header=True).info.rows == 8
    assert load(text.replace("0.5,2.5,1", "0,1,2"), target="2", model="lda").info.rows == 8


@pytest.mark.parametrize(
    "under",
    ["c,c,d\n,,class\n", "%,cm,\n", "-,-,\n", "float64,float64,object\n", "[1],[cm],[-]\n", "<dbl>,<dbl>,<fct>\n"],
)
def test_types_and_units_under_the_header_are_skipped(load, saved, under):
    dataset = load(saved(f"p,x,y\n{under}{BODY}"), positive="ripe")
    assert (scores(dataset), dataset.task.classes) == (P, ["green", "ripe"])
    assert "of types or units" in dataset.info.notes[0]


def test_a_second_header_is_refused_with_its_line(refusal, saved):
    message = refusal(saved("p,x,y\nHow sure?,How long?,Was it ripe?\n" + BODY), positive="ripe")
    assert ":2" in message and "second header" in message


def test_a_first_row_with_gaps_is_data(load):
    dataset = load("p,x,y\nrefused,n/a,rotten\n" + BODY, model="lda", missing=["refused"])
    assert dataset.info.rows == 9


@pytest.mark.parametrize("first", ["text,text", "C,C", "owl,owl,unknown"])
def test_a_first_row_of_a_rare_class_is_data(load, first):
    wide = first.count(",") == 2
    rows = "".join(f"{label},{label}{f',{at}' * wide}\n" for at, label in enumerate("abababab"))
    assert load(f"y,g{',x' * wide}\n{first}\n{rows}", model={"predicted": "g"}).info.rows == 9


@pytest.mark.parametrize("under", ["d,d\nclass,\n", "object,object\n"])
def test_types_above_columns_of_words(load, under):
    assert load(f"y,g\n{under}" + "no,no\nyes,no\n" * 4, model={"predicted": "g"}).task.classes == ["no", "yes"]


def test_the_key_says_that_the_row_under_the_header_is_data(load):
    assert load("p,x,y\nfew,short,rotten\n" + BODY, model="lda", categorical=["p", "x"], header=True).info.rows == 9


def test_a_name_that_the_config_gives_is_a_name_beside_any_numbers(load):
    assert load("y,2,10,1\n" + "no,1,2,3\nyes,4,5,6\n" * 4, model="lda").info.rows == 8
