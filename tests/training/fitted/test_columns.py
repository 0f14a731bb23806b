import operator

import numpy as np
import pandas as pd
import pytest
import xgboost as xgboost_library
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from evalreport.core.errors import ModelError
from tests.training.fitted.matrix import (
    MODELS,
    VALUES,
    as_categoricals,
    catboost,
    histogram,
    lightgbm,
    make_table,
    one_hot,
    our_run,
    verdict,
    write,
    xgboost,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning", "ignore:invalid value")

# What each library cannot be fitted on.
UNFIT = {"xgboost": {"holed", "floats", "booleans"}, "catboost": {"nan", "none", "holed", "floats"}}
UNFIT |= {"imputed": {"none"}, "sampled": {"none"}}


RECORDS_NAMES = hasattr(xgboost_library.Booster, "get_categories")


def own_scores(model, table):
    return model.predict_proba(table)[:, 1]


def assert_own(model, table, path, **keys):
    assert verdict(model, own_scores(model, table), path, **keys) == ("equal", "")


@pytest.mark.parametrize("name", [name for name in MODELS if RECORDS_NAMES or name != "xgboost"])
def test_our_scores_are_the_models_own(name, tmp_path):
    build, takes_categoricals = MODELS[name]
    kinds = [kind for kind in VALUES if kind not in UNFIT.get(name, ())]
    table, y, is_last = make_table(kinds)
    typed = as_categoricals if takes_categoricals else pd.DataFrame
    is_new = is_last.spaces | is_last.integers if name != "xgboost" else is_last.text & False
    model = build(kinds).fit(typed(table[~is_new]), y[~is_new])
    rows = ~(is_last.text | is_last.zeros | is_last.ranks)
    for file, listed in [("d.csv", []), ("d.csv", kinds), ("d.parquet", [])]:
        assert_own(model, typed(table[rows]), write(table[rows], y[rows], tmp_path / file), categorical=listed)


@pytest.mark.parametrize("name", ["histogram", "imputed", "lightgbm"])
def test_a_model_fitted_on_what_pandas_read_gets_that(name, tmp_path):
    build, takes_categoricals = MODELS[name]
    table, y, _ = make_table(kinds := list(VALUES))
    table = pd.read_csv(path := write(table, y, tmp_path / "d.csv")).drop(columns="y")
    table = as_categoricals(table) if takes_categoricals else table
    assert_own(build(kinds).fit(table, y), table, path)


@pytest.mark.parametrize("build", [one_hot, catboost])
def test_a_model_fitted_on_values_turned_into_text_gets_that_text(build, tmp_path):
    table, y, _ = make_table(kinds := ["holed", "booleans", "nan"])
    texts = table.assign(**{kind: table[kind].map(str) for kind in kinds})
    table["holed"] = table.holed.astype("Int64")
    model = build(kinds).fit(texts, y)
    for file in ("d.csv", "d.parquet"):
        assert_own(model, texts, write(table, y, tmp_path / file))


def test_less_usual_categories(tmp_path):
    values = {
        "dates": list(pd.to_datetime(["2020-01-03", "2020-02-04", "2021-03-25"])),
        "versions": ["1.1", "1.10", "2.5"],
        "long": [2**60 + 1, 2**60 + 2, 5],
        "lines": ["a\nb", " c", "c"],
        "bins": list(pd.interval_range(0, 3)),
    }
    table, y, _ = make_table(list(values), values=values)
    table["single"] = np.float32([0.1, 0.7])[y]
    model = make_pipeline(make_column_transformer(*((OneHotEncoder(), [it]) for it in table if it != "x")), lightgbm())
    assert_own(model.fit(table, y), table, write(table, y, tmp_path / "d.csv"))


def test_numbers_keep_their_precision_and_their_infinities(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.choice(rng.normal(size=400), 3000).astype(np.float32), "z": rng.normal(size=3000)})
    y = (table.x + table.z + rng.normal(size=3000) > 0).astype(int)
    table.loc[y[:300].index[y[:300] == 1], "z"] = np.inf
    model = histogram().fit(table, y)
    for file in ("d.csv", "d.parquet"):
        assert_own(model, table, write(table, y, tmp_path / file))


def test_listed_gaps_give_way_to_what_the_model_knows(tmp_path):
    values = {"word": ["a", "unknown", "b"], "number": [1, -999, 2]}
    table, y, _ = make_table(list(values), values=values)
    path, missing = write(table, y, tmp_path / "d.csv"), ["unknown", -999]
    steps = make_column_transformer((OneHotEncoder(), ["word"]), (SimpleImputer(missing_values=-999), ["number"]))
    assert_own(make_pipeline(steps, LogisticRegression()).fit(table, y), table, path, missing=missing)
    blanked = table.mask(table.isin(missing)).astype({"word": "category"})
    run = our_run(model := histogram().fit(blanked, y), path, missing=missing)
    assert_allclose(run.output.score, own_scores(model, blanked))
    assert ["was given as a gap" in note for note in run.info.warnings] == [True, True]


def test_new_and_padded_values_are_noted_but_not_quoted(tmp_path):
    table, y, is_last = make_table(["text"], values={"text": ["teal", "ochre", "crimson"]})
    model = one_hot(["text"]).fit(table[~is_last.text], y[~is_last.text])
    run = our_run(model, write(table.assign(text=" " + table.text), y, tmp_path / "d.csv"))
    assert_allclose(run.output.score, own_scores(model, table))
    assert run.info.warnings == [
        f'Column "text" was trimmed in {sum(~is_last.text)} rows, since the model knows no value as it is written.',
        f'Column "text" holds a value that the model was not fitted on in {sum(is_last.text)} rows.',
    ]


def test_spellings_that_files_differ_in_are_not_merged_for_a_fitted_model(tmp_path):
    table, y, _ = make_table(["text"])
    table.loc[:199, "text"] = table.text.str.upper()
    for file, rows in {"a.csv": slice(200), "b.csv": slice(200, None)}.items():
        write(table[rows], y[rows], tmp_path / file)
    assert_own(one_hot(["text"]).fit(table, y), table, tmp_path)


@pytest.mark.parametrize(
    ("values", "build", "written", "says"),
    [
        (["a", None, np.nan], one_hot, {}, "several kinds of empty cell"),
        (["a", "", np.nan], one_hot, {}, "several kinds of empty cell"),
        ([1, 2], one_hot, {2: "two", 1: "one"}, "fitted on numbers"),
        (["007", "123"], one_hot, {"007": "7"}, "with their zeros"),
        (["a", "b", "c"], catboost, {"b": np.nan}, "CatBoost takes no gap"),
    ],
)
def test_what_cannot_be_matched_stops_the_run(values, build, written, says, tmp_path):
    table, y, _ = make_table(["c"], values={"c": values})
    model = build(["c"]).fit(table, y)
    with pytest.raises(ModelError, match=rf'd\.csv:\d+: column "c" .*{says}'):
        our_run(model, write(table.replace({"c": written}) if written else table, y, tmp_path / "d.csv"))


def test_xgboost_is_right_or_refused(tmp_path):
    table, y, is_last = make_table(["city"], values={"city": ["Genève", "Zürich", "Bern", "Aarau"]})
    table, rows = as_categoricals(table), ~is_last.city
    model, path = xgboost().fit(table, y), write(table[rows], y[rows], tmp_path / "d.csv")
    if RECORDS_NAMES:
        assert_own(model, table[rows], path)
    with pytest.raises(ModelError, match='"Basel", which XGBoost never saw' if RECORDS_NAMES else "before 3"):
        our_run(model, write(table.astype({"city": str}).replace("Aarau", "Basel"), y, tmp_path / "new.csv"))

    # As versions before 3.1 saved it: the columns' types, and no names of categories.
    codes = table.assign(city=table.city.cat.codes)
    old = xgboost().set_params(feature_types=["float", "c"]).fit(codes, y).set_params(feature_types=None)
    with pytest.raises(ModelError, match=r"XGBoost before 3\.1"):
        our_run(old, path)
    assert_own(old, table[rows], None, data=table.assign(y=y)[rows])
    on_codes = xgboost().set_params(feature_types=["q", "c"]).fit(codes, y)
    assert_own(on_codes, codes, write(codes, y, tmp_path / "codes.csv"))


def test_lightgbm_is_told_which_of_two_like_columns_was_ordered(tmp_path):
    table, y, _ = make_table(["plain", "ranks"], values={"plain": [0, 1, 2], "ranks": [2, 0, 1]})
    model, path = lightgbm().fit(table, y), write(table, y, tmp_path / "d.csv")
    with pytest.raises(ModelError, match='whether "plain" or "ranks"'):
        our_run(model, path)
    assert_own(model, table, path, categorical=["ranks"])


def test_texts_reach_a_vectoriser_as_they_are_written(tmp_path):
    table, y, _ = make_table(["spaces"], values={"spaces": [" a", "a ", "NA", ""]})
    model = make_pipeline(CountVectorizer(analyzer="char"), LogisticRegression()).fit(table.spaces, y)
    assert_own(model, table.spaces, write(table, y, tmp_path / "d.csv"))


def behind(function):
    return make_pipeline(FunctionTransformer(function), LogisticRegression())


@pytest.mark.parametrize(
    ("written", "trained", "function"),
    [
        (["5%", "20%"], None, lambda it: it.c.str.rstrip("%").astype(float).to_frame()),
        (["5%", "20%"], [0.05, 0.2], lambda it: np.log1p(it)),
        (["1,5", "2,25"], [1.5, 2.25], lambda it: it * 2),
        (["2020-03-01", "2020-07-01"], None, lambda it: it.c.str[5:7].astype(int).to_frame()),
        (
            ["13/03/2020", "01/07/2020"],
            pd.to_datetime(["2020-03-13", "2020-07-01"]),
            lambda it: it.c.dt.month.to_frame(),
        ),
        (["007", "012"], None, lambda it: it.c.isin(["007"]).to_frame()),
        (["007", "012"], [7, 12], lambda it: it.c.isin([7]).to_frame()),
    ],
)
def test_a_users_function_gets_the_reading_that_it_takes(written, trained, function, tmp_path):
    y = np.arange(60) % 2
    table = pd.DataFrame({"c": pd.Series(written if trained is None else trained).take(y)})
    path = write(pd.DataFrame({"c": np.array(written)[y]}), y, tmp_path / "d.csv")
    assert_own(behind(function).fit(table, y), table, path)


def test_a_function_that_takes_two_readings_differently_is_refused(tmp_path):
    y = np.arange(60) % 2
    table = pd.DataFrame({"c": np.array(["5%", "20.5%"])[y]})
    model = behind(lambda it: it.c.astype(str).str.len().to_frame()).fit(table, y)
    with pytest.raises(ModelError, match=r"dataset\.categorical"):
        our_run(model, path := write(table, y, tmp_path / "d.csv"))
    assert_own(model, table, path, categorical=["c"])


class Doubling(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X.assign(x=2 * X.x)


def test_a_users_step_gets_names_that_it_did_not_record(tmp_path):
    table, y, _ = make_table(["integers"])
    path = write(table, y, tmp_path / "d.csv")
    for rest in (one_hot(["integers"]), [FunctionTransformer(np.asarray), LogisticRegression()]):
        assert_own(make_pipeline(Doubling(), *rest).fit(table, y), table, path)


def test_an_exported_model_gets_the_cleaned_columns(tmp_path):
    table, y, _ = make_table(["text"])
    read = ColumnTransformer([("text", FunctionTransformer(operator.methodcaller("fillna", "?")), ["text"])])
    model = Pipeline([("read", read), ("encode", OneHotEncoder()), ("model", LogisticRegression())]).fit(table, y)
    assert_own(model, table, write(table.assign(text=table.text + " "), y, tmp_path / "d.csv"))


def test_a_first_step_that_only_picks_columns_is_looked_through(tmp_path):
    table, y, _ = make_table(["spaces"])
    read = ColumnTransformer([("columns", "passthrough", ["spaces"])])
    model = Pipeline([("read", read), ("encode", OneHotEncoder()), ("model", LogisticRegression())]).fit(table, y)
    assert_own(model, table, write(table, y, tmp_path / "d.csv"))


def test_importance_shuffles_the_models_own_columns(tmp_path):
    table, y, _ = make_table(["integers"])
    model = lightgbm().fit(as_categoricals(table), y)
    run = our_run(model, write(table, y, tmp_path / "d.csv"), sections=["importance"])
    assert {each.column: each.mean > 0.03 for each in run.measured["importance"].columns} == {
        "x": True,
        "integers": True,
    }
