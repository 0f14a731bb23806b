import numpy as np
import pytest

SAME = {"predicted": "p"}


def labelled(labels, predicted=None):
    return "y,p\n" + "".join(f"{y},{p}\n" for y, p in zip(labels, predicted or labels, strict=True))


@pytest.mark.parametrize(
    ("labels", "classes", "truth"),
    [
        (["1", "0.0", "1.0", "0"], ["0", "1"], [1, 0, 1, 0]),
        (["+1", "-1"], ["-1", "1"], [1, 0]),
        (["Yes", "YES", " Yes ", "no", "NA", ""], ["no", "Yes"], [1, 1, 1, 0]),
        (["Y", "N"], ["N", "Y"], [1, 0]),
        (["TRUE", "FALSE", "null"], ["FALSE", "TRUE"], [1, 0]),
        (["0", "0"], ["0", "1"], [0, 0]),
    ],
)
def test_conventional_pairs_merge_and_need_no_positive(load, labels, classes, truth):
    dataset = load(labelled(labels, ["0.5"] * len(labels)))
    assert (dataset.task.classes, dataset.sample.truth.tolist(), dataset.sample.positive) == (classes, truth, 1)


@pytest.mark.parametrize(
    "classes",
    [["-2", "1.5", "2", "10"], ["class2", "class10", "class11"], ["01", "02", "03"], ["<=50K", ">50K", "None"]],
)
def test_labels_stay_as_written_in_natural_order(load, classes):
    assert load(labelled(classes[::-1]), model=SAME).task.classes == classes


@pytest.mark.parametrize("pair", [["hid", "hId"], ["01", "1"], ["good", "good."], ["a", "NA"], ["a", "null"]])
def test_labels_that_may_be_one_or_none_are_refused_until_listed(load, refusal, pair):
    labels = [*pair, "other"]
    message = refusal(labelled(labels), model=SAME)
    assert pair[1] in message and "dataset.classes" in message
    assert load(labelled(labels), model=SAME, classes=labels).info.class_rows == [1, 1, 1]


def test_classes_and_missing_merge_or_drop(load):
    assert load(labelled(["Cat", "cat", "dog", "NA"]), model=SAME, classes=["cat", "dog", "eel"]).info.class_rows == [
        2,
        1,
        0,
    ]
    assert load(labelled(["a", "b", "c", "N/A"]), model=SAME, missing=["N/A"]).info.dropped == {"no target": 1}


@pytest.mark.parametrize(
    ("labels", "keys", "says"),
    [
        (["fraud", "ok"], {}, ["positive", "fraud", "ok"]),
        (["1", "2"], {}, ["positive"]),
        (["fraud", "ok"], {"positive": "frod"}, ["frod", "fraud"]),
        (["fraud", "ok", "ok", "fraud", "okk"], {"positive": "fraud"}, ['"okk", in 1 row']),
        (["ok", "ok"], {}, ["only the class"]),
        (["a", "b", "c"], {"classes": ["a", "b"], "positive": "a"}, ["d.csv:4", '"c"']),
        (["a", "b"], {"classes": ["a", "b", "a"]}, ["repeated"]),
        (["0", "1"], {"labels": {"2": "two"}}, ["dataset.labels.2"]),
        (["0", "1"], {"labels": {"0": "1"}}, ["one name"]),
        (["", ""], {}, ["no row has a value"]),
    ],
)
def test_faults(refusal, labels, keys, says):
    message = refusal(labelled(labels, [label or "x" for label in labels]), model=SAME, **keys)
    assert all(words in message for words in says), message


def test_config_values_match_but_for_spelling(load):
    dataset = load(labelled(["Bad", "Good"]), model=SAME, positive="bad", labels={"BAD": "Defaulted", "good": "Good"})
    assert (dataset.sample.positive, dataset.task.labels, dataset.task.known.find("GOOD")) == (
        0,
        {"Bad": "Defaulted"},
        1,
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.linspace(0, 1, 30), "continuous"),
        (np.random.default_rng(0).integers(25, 350, 440), "continuous"),
        (np.arange(1001).repeat(3), "1,000"),
        ([f"name {at}" for at in range(50)], "identifier"),
    ],
)
def test_a_target_that_is_not_classes_is_refused_with_the_cause(refusal, values, cause):
    assert cause in refusal({"y": values, "x": np.ones(len(values))}, model="lda")


def test_a_thousand_classes_and_half_star_ratings_are_classes(load):
    truth = np.arange(1000)
    dataset = load({"y": truth, "p": truth[::-1]}, model=SAME)
    assert (dataset.sample.truth * 1000 + dataset.stored["m"].predicted).tolist() == (
        truth * 1000 + truth[::-1]
    ).tolist()
    assert len(load({"y": np.arange(1, 11).repeat(5) / 2, "x": np.ones(50)}, model="lda").task.classes) == 10


def test_training_needs_two_classes(refusal):
    assert "training needs two" in refusal("y,x\n1,3\n1,4\n", model="lda")


@pytest.mark.parametrize("slip", ["Yse", "Ye", "Yess", "Yez", "Noo"])
def test_a_rare_near_spelling_is_ambiguous(load, refusal, slip):
    labels = ["Yes", "No"] * 200 + [slip]
    data, model = {"y": labels, "said": ["No"] * 401}, {"predicted": "said"}
    assert f'row 401: column "y" holds "{slip}", which may be a class or a slip' in refusal(data, model=model)
    assert load(data, model=model, missing=[slip]).task.classes == ["No", "Yes"]
    assert len(load(data, model=model, classes=["No", "Yes", slip]).task.classes) == 3


@pytest.mark.parametrize(
    ("common", "rare", "rows"), [("type A", "type B", 1), ("class1", "class2", 1), ("cat", "bat", 1), ("cat", "car", 5)]
)
def test_a_rare_class_is_no_slip(load, common, rare, rows):
    labels = [common, "other"] * 200 + [rare] * rows
    assert rare in load({"y": labels, "said": labels}, model={"predicted": "said"}).task.classes


@pytest.mark.parametrize(
    "stray", ["call 555-0100 now", "请给他回电话,他的账户被锁定了", "notes/2024/88.txt", "a@b.org"]
)
def test_a_stray_cell_of_other_characters_is_left_out(load, stray):
    said = ["billing", "cannot log in", "other"] * 20
    dataset = load({"y": [*said, stray], "p": [*said, "billing"]}, model={"predicted": "p"})
    assert dataset.task.classes == said[:3]


def test_a_sentence_in_the_target_is_left_out_and_a_rare_class_is_not(load):
    rows = "y,p\n" + "cat,cat\ndog,dog\n" * 20 + "guinea pig,cat\nask the owner on Monday,cat\n"
    dataset = load(rows, model={"predicted": "p"})
    assert (dataset.task.classes, dataset.info.dropped) == (
        ["cat", "dog", "guinea pig"],
        {"free text in place of a class": 1},
    )
