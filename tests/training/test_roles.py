"""Groups and time that the config does not name."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import evalreport
from tests.batch.project import project  # noqa: F401

PEOPLE, VISITS = 150, 6
WHO = np.arange(PEOPLE).repeat(VISITS)
TREE = {"type": "decision_tree", "params": {"min_samples_leaf": 3}}


def run(data, model=TREE, dataset=(), **keys):
    config = {"dataset": {"target": "y", **dict(dataset)}, "model": model, "sections": "summary", **keys}
    return evalreport.run(config, data).results


def auc(results):
    return results.metrics[0].value


def about(results, code="ungrouped_rows"):
    return [finding.columns for finding in results.findings if finding.code == code]


def visits(name="k", values=None):
    """Noise, but for what a person's rows have in common."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, PEOPLE)[WHO] ^ (rng.random(len(WHO)) < 0.1)
    values = [f"P-{number}" for number in range(PEOPLE)] if values is None else values
    table = pd.DataFrame({name: np.array(values)[WHO], "height": rng.normal(170, 9, PEOPLE)[WHO], "y": y})
    return table.sample(frac=1, random_state=0)


RNG = np.random.default_rng(1)
FORMS = {
    "codes": None,
    "addresses": [f"someone{number}@example.org" for number in range(PEOPLE)],
    "serial numbers": RNG.permutation(PEOPLE) + 1,
    "long numbers": RNG.choice(9_000_000, PEOPLE, replace=False) + 1_000_000,
    "names": ["".join(RNG.choice(list("abcdefghij"), 7)) for _ in range(PEOPLE)],
}


@pytest.mark.parametrize("form", FORMS)
def test_subjects_are_known_by_what_the_column_holds(form):
    data = visits(values=FORMS[form])
    found, named = run(data), run(data, dataset={"group": "k"})
    assert (found.split.group, found.data.groups, found.data.found) == ("k", PEOPLE, ["group"])
    assert found.metrics == named.metrics and auc(found) < 0.62
    off = run(data, dataset={"group": False})
    assert (off.split.group, about(off)) == (None, []) and auc(off) > 0.75


@pytest.mark.parametrize("dataset", [{"features": ["height"]}, {"exclude": ["k"]}])
def test_whether_or_not_features_are_listed(dataset):
    assert run(visits(), dataset=dataset).split.group == "k"


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl", "xlsx"])
def test_stored_predictions_in_every_format(tmp_path, ending):
    data, path = visits().assign(p=lambda t: expit(t.y - 0.5 + (t.height - 170) / 9)), tmp_path / f"d.{ending}"
    write = {"csv": data.to_csv, "parquet": data.to_parquet, "xlsx": data.to_excel}.get(ending)
    write(path, index=False) if write else data.to_json(path, orient="records", lines=True)
    found, off = (run(None, {"probability": "p"}, {"path": path, **keys}) for keys in ({}, {"group": False}))
    widths = [it.metrics[0].high - it.metrics[0].low for it in (found, off)]
    assert found.split.group == "k" and widths[0] > 1.5 * widths[1]


def test_a_row_without_a_subject_stands_alone():
    data = visits()
    data.iloc[:7, 0] = None
    assert run(data).data.groups == PEOPLE + 7


@pytest.mark.parametrize("name", ["postcode", "Store ID", "zip", "mcc", "error_code", "model_version"])
def test_places_and_shops_are_no_subjects(name):
    assert run(visits(name)).split.group is None


def test_quantities_and_categories_with_an_ordinary_effect_stay_features():
    rng = np.random.default_rng(0)
    age, code = rng.integers(18, 90, 3000), rng.integers(0, 200, 3000)
    y = rng.random(3000) < expit((age - 50) / 6 + rng.normal(0, 0.8, 200)[code])
    results = run({"u": age, "v": [f"C{it}" for it in code], "y": y})
    assert results.split.group is None and not any(column.left_out for column in results.data.columns)


def test_a_found_group_overrides_nothing_that_the_config_says():
    data = visits()
    listed = run(data, dataset={"features": ["k", "height"]})
    mixed = run(data.assign(part=np.resize(["train", "test"], len(data))), split={"column": "part"})
    many = run(data.assign(patient=np.arange(len(data)) % 12).drop(columns="k"), split={"folds": 20})
    assert [(it.split.group, about(it)) for it in (listed, mixed, many)] == [(None, [["k"]])] * 2 + [
        (None, [["patient"]])
    ]
    apart = run(data.assign(part=np.where(data.k < "P-4", "train", "test")), split={"column": "part"})
    assert (apart.split.group, about(apart)) == ("k", [])


def test_a_panel_keeps_its_training_rows_beside_a_time():
    data = visits().sort_index().assign(month=np.tile(np.arange(VISITS), PEOPLE))
    results = run(data, dataset={"time": "month"})
    assert (results.split.group, results.split.train_rows) == ("k", 3 * PEOPLE)


def days(kind, seed=0):
    rng, day = np.random.default_rng(seed), np.arange(200).repeat(10)
    rate = {"none": np.full(2000, 0.5), "trend": expit((day - 100) / 20)}.get(
        kind, rng.choice([0.1, 0.9], 40)[day // 5]
    )
    y = rng.random(2000) < rate
    x = rng.normal(size=2000) + 4 * y * (kind == "explained")
    return pd.DataFrame({"date": np.datetime64("2024-01-01") + day, "x": x, "y": y}).sample(frac=1, random_state=0)


def test_streaks_that_a_model_lives_on_make_the_time():
    found, named = run(days("streaks"), split={"repeats": 2}), run(days("streaks"), dataset={"time": "date"})
    assert found.split.time == "date" and "time: false" in found.data.found_notes[0]
    assert found.metrics == named.metrics and auc(found) < 0.6 < 0.75 < auc(
        run(days("streaks"), dataset={"time": False})
    )


@pytest.mark.parametrize("spelling", ["%Y%m%d", "s", "ms"])
def test_dates_written_as_numbers(tmp_path, spelling):
    data = days("streaks")
    dates = data.date.dt.strftime(spelling) if "%" in spelling else data.date.dt.as_unit(spelling).astype("int64")
    data.assign(date=dates, wear=data.date.dt.day_of_year * 1.5).to_csv(tmp_path / "d.csv", index=False)
    for keys in ({}, {"features": ["wear", "x"]}):
        assert run(None, dataset={"path": tmp_path / "d.csv", **keys}).split.time == "date"


def test_also_when_it_lives_on_them_through_another_column(tmp_path):
    days("streaks").assign(wear=lambda t: t.date.dt.day_of_year * 1.5).to_csv(tmp_path / "d.csv", index=False)
    assert run(None, dataset={"path": tmp_path / "d.csv", "features": ["wear", "x"]}).split.time == "date"


@pytest.mark.parametrize("kind", ["none", "explained", "trend"])
def test_ordinary_dates_stay_features(kind):
    results = run(days(kind))
    assert (results.split.time, about(results)) == (None, [["date"]] * (kind == "trend"))


def test_a_found_time_overrides_nothing_that_the_config_says():
    data = days("streaks")
    listed = run(data, dataset={"features": ["date", "x"]})
    mixed = run(data.assign(part=np.resize(["train", "test"], 2000)), split={"column": "part"})
    later = run(data.assign(part=np.where(data.date < "2024-05-01", "train", "test")), split={"column": "part"})
    assert [(it.split.time, about(it)) for it in (listed, mixed, later)] == [(None, [["date"]])] * 2 + [(None, [])]


@pytest.mark.parametrize(("role", "column"), [("group", "k"), ("time", "date")])
def test_a_found_role_stays_through_the_history(project, role, column):  # noqa: F811
    data = visits() if role == "group" else days("streaks")
    config = "dataset: {path: d.csv, target: y}\nmodel: decision_tree\nsections: summary\n"
    project.write("case.yaml", config + "gates: [{metric: rows, min: 1}]\nignore: no_better_than_baseline")
    noise = data.assign(y=np.random.default_rng(0).permutation(data.y))
    for table, status, expected in (
        (data, 0, column),
        (noise, 0, column),
        (noise.drop(columns=column), 3, None),
        (noise, 0, column),
    ):
        table.to_csv("d.csv", index=False)
        assert (project.command("run", "case.yaml").status, project.results()["split"][role]) == (status, expected)
    assert project.command("run", "case.yaml", "--set", f"dataset.{role}=false").status == 0
    assert project.results()["split"][role] is None
