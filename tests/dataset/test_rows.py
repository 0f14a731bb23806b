import numpy as np
import pytest

TRAIN = ",y,code,x\n" + "".join(f"{at},{at % 2},{'ab7'[at % 3]},{at % 5}.5\n" for at in range(12))


def test_rows_without_target_or_weight_are_left_out_before_anything_is_checked(load):
    dataset = load("y,p,w\n1,.9,2\n,junk,junk\n2,,0\n0,.1,1.5\n", weight="w")
    assert dataset.info.dropped == {"no target": 1, "zero weight": 1}
    assert (dataset.task.classes, dataset.sample.weight.tolist(), dataset.row_number.tolist()) == (
        ["0", "1"],
        [2, 1.5],
        [1, 4],
    )


@pytest.mark.parametrize(
    ("role", "cell", "says"),
    [
        ("weight", "-1", "negative"),
        ("weight", "inf", "infinite"),
        ("weight", "", "no weight"),
        ("group", "NA", "no group"),
        ("time", "", "no time"),
        ("time", "soon", "soon"),
    ],
)
def test_a_role_needs_a_sound_value_in_every_row(refusal, role, cell, says):
    message = refusal(f"y,p,c\n1,.9,1\n0,.1,{cell}\n", **{role: "c"})
    assert "d.csv:3" in message and '"c"' in message and says in message


@pytest.mark.parametrize("groups", [[10, 9, 10, 100], ["b", "a", "b", "c"]])
def test_groups_are_numbered_as_numpy_sorts_them(load, groups):
    dataset = load({"y": [0, 1, 0, 1], "p": [0.5] * 4, "g": groups}, group="g")
    assert dataset.sample.group.tolist() == np.unique(groups, return_inverse=True)[1].tolist()


def test_a_split_column_holds_train_and_test(refusal):
    config = {"split": {"column": "part"}}
    assert '"valid"' in refusal("y,p,part\n1,.9,train\n0,.1,valid\n", config=config)
    assert "no usable row" in refusal("y,p,part\n1,.9,train\n0,.1,train\n", config=config)


def test_a_test_file_is_read_with_the_same_types(load, tmp_path):
    (tmp_path / "test.csv").write_text("X;Code;Y;\n0,25;7;1;0\n;;;\n3;7;0;1\n")
    dataset = load(TRAIN, model="lda", config={"split": {"test": tmp_path / "test.csv"}})
    assert dataset.is_test.tolist() == [False] * 12 + [True] * 2
    assert dataset.features == ["code", "x"]
    assert dataset.frame[dataset.features].tail(2).to_numpy().tolist() == [["7", 0.25], ["7", 3]]
    assert dataset.row_number[-2:].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("y,code\n1,a\n", 'no column "x"'),
        ("code,x\na,1\n", 'no column "y"'),
        ("y,code,x\n1,a,1\n0,a,oops\n", "test.csv:3"),
        ("y,code,x\n,a,1\n", "their target"),
    ],
)
def test_faults_of_a_test_file(refusal, tmp_path, content, says):
    (tmp_path / "test.csv").write_text(content)
    assert says in refusal(TRAIN, model="lda", config={"split": {"test": tmp_path / "test.csv"}})
