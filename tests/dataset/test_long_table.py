import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalreport
from evalreport.core.errors import ConfigError
from tests.loading import scores

BY = {"id": "id", "model": {"probability": "p", "by": "name"}}
LONG = "id,name,y,p\n1,a,0,0.1\n2,a,1,0.2\n2,b,1,0.4\n1,b,0,0.3\n"
RNG = np.random.default_rng(0)
WIDE = pd.DataFrame({"id": range(300), "y": RNG.integers(0, 2, 300), "shop": RNG.choice(list("xz"), 300)})
WIDE = WIDE.assign(new=(WIDE.y + 2 * RNG.random(300)) / 3, old=(WIDE.y + 6 * RNG.random(300)) / 7)
MELTED = WIDE.melt(["id", "y", "shop"], var_name="name", value_name="p").sample(frac=1, random_state=0)


def run(data, model, **keys):
    return evalreport.run(
        {"dataset": {"target": "y", "id": "id"}, "metrics": "roc_auc", "slices": "shop"} | model | keys, data
    )


def test_a_long_table_gives_the_results_of_the_wide_one():
    gates = [{"metric": "roc_auc", "model": "new", "against": "old"}]
    long = run(MELTED, {"model": BY["model"]}, gates=gates).results
    wide = run(WIDE, {"models": {name: {"probability": name} for name in ("new", "old")}}, gates=gates).results
    assert long.overall("old", "roc_auc").value == pytest.approx(roc_auc_score(WIDE.y, WIDE.old))
    assert long.rows == 300 and long.winner == "new" and long.passed
    assert [(it.value, it.low) for it in long.metrics] == [(it.value, it.low) for it in wide.metrics]
    assert [it.p_value for it in long.comparisons] == pytest.approx([it.p_value for it in wide.comparisons])


def test_a_gate_names_a_model_of_the_data():
    with pytest.raises(ConfigError, match="Did you mean new"):
        run(MELTED, {"model": BY["model"]}, gates=[{"metric": "roc_auc", "model": "neew", "min": 0.5}])


def test_cases_that_some_model_lacks_are_left_out_and_counted(load):
    dataset = load(LONG + ",,,\n3,a,1,0.9\nid,name,y,p\n", **BY)
    assert (scores(dataset, "a"), scores(dataset, "b")) == ([0.1, 0.2], [0.3, 0.4])
    assert dataset.info.dropped == {"no prediction from some model": 1}


def test_models_in_partitions_with_late_labels_and_a_column_for_each_class(load, write, tmp_path):
    write("d/name=0/a.csv", "id,p_0,p_1\n1,0.9,0.1\n2,0.8,0.2\n3,0.5,0.5\n")
    write("d/name=baseline/a.csv", "id,p_0,p_1\n3,0.5,0.5\n2,0.6,0.4\n1,0.7,0.3\n")
    labels = write("l.csv", "id,y\n1,0\n2,1\n")
    dataset = load(tmp_path / "d", id="id", join=labels, model={"probability": "p_*", "by": "name"})
    assert {name: scores(dataset, name) for name in dataset.models} == {"0": [0.1, 0.2], "baseline_": [0.3, 0.4]}
    assert (dataset.info.join.matched, dataset.info.join.unmatched) == (2, 1)


def test_a_trained_model_sees_only_what_describes_the_case(load):
    data = MELTED.assign(seconds=RNG.random(600))
    assert load(data, id="id", config={"models": {"m": BY["model"], "simple": "lda"}}).features == ["shop"]


@pytest.mark.parametrize(
    ("more", "says"),
    [
        ("1,a,0,0.5\n", 'd.csv:6: column "id" has the id of'),
        ("3,a,0,0.5\n3,b,1,0.5\n", 'd.csv:7: column "y" differs from'),
        ("3,a,0,0.5\n3,b,0,7\n", 'd.csv:7: column "p" holds 7'),
        (",a,0,0.5\n", 'd.csv:6: column "id" has no id'),
        ("3,,0,0.5\n", "has no model's name"),
        ("3,c,0,0.5\n", "has no id that all of"),
    ],
)
def test_refusals(refusal, more, says):
    assert says in refusal(LONG + more, **BY)


def test_by_needs_an_id(refusal):
    assert "dataset.id" in refusal(LONG, model=BY["model"])


def test_columns_named_as_the_classes_hide_no_disagreement_and_bring_no_drop(load, refusal, write):
    text = "id,name,y,no,yes,shop\n1,a,no,.9,.1,x\n2,a,yes,.2,.8,x\n1,b,no,.7,.3,x\n2,b,yes,.4,.6,z\n"
    keys = {"id": "id", "model": {"probability": "*", "by": "name"}}
    assert 'column "shop" differs' in refusal(text, **keys, config={"slices": "shop"})
    dataset = load(text, **keys, join=write("j.csv", "id,age,town\n1,30,a\n"), config={"slices": "age"})
    assert scores(dataset, "b") == [0.3, 0.6]
