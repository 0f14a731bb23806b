import pytest

from evalreport import DataError

PETS = "y,p_dog,p_cat,p_value,said\ndog,.9,.1,5,dog\ncat,.2,.8,5,DOG\n"


@pytest.mark.parametrize(
    ("model", "score"),
    [
        ({"probability": "p_dog"}, [0.9, 0.2]),
        ({"probability": "p_*"}, [0.9, 0.2]),
        ({"probability": "P_*"}, [0.9, 0.2]),
        ({"probability": {"cat": "p_cat", "Dog": "p_dog"}}, [0.9, 0.2]),
        ({"probability": {"cat": "p_cat"}}, [0.9, 0.2]),
        ({"score": {"cat": "p_cat"}}, [-0.1, -0.8]),
        ({"score": "p_*"}, [0.9 - 0.1, 0.2 - 0.8]),
    ],
)
def test_two_classes_give_the_positive_ones_score(load, model, score):
    output = load(PETS, model=model, positive="dog").stored["m"]
    assert (output.score.tolist(), output.predicted, output.is_probability) == (score, None, "probability" in model)


def test_confidence_becomes_the_positive_classs_probability_and_keeps_ties(load):
    output = load("y,said,c\n1,1,.3\n0,0,.7\n", model={"predicted": "said", "confidence": "c"}).stored["m"]
    assert (output.score.tolist(), output.predicted.tolist()) == ([0.3, 0.3], [1, 0])


def test_columns_follow_the_classes_by_name_and_stay_rounded(load):
    dataset = load("y,2.0,1,3\n1,.3,.3,.3\n2,.5,.2,.3\n", model={"probability": "*"}, classes=[3, 2, 1])
    assert dataset.stored["m"].score.tolist() == [[0.3, 0.3, 0.3], [0.3, 0.5, 0.2]]


@pytest.mark.parametrize(
    ("column", "negative", "positive", "is_trap"),
    [
        ("p_good", "good", "bad", True),
        ("good", "good", "bad", True),
        ("forest_good", "good", "bad", True),
        ("prob0", "0", "1", True),
        ("p_no_default", "no default", "default", True),
        ("p_default", "no default", "default", False),
        ("p_not_good", "good", "bad", False),
        ("model_0", "0", "1", False),
        ("P (Churn=0)", "0", "1", True),
        ("P (Churn=1)", "0", "1", False),
        ("y_no_PREDICTION", "no", "yes", True),
        ("confidence(no)", "no", "yes", True),
        ("no_show_risk", "no", "yes", False),
    ],
)
def test_a_column_named_after_the_negative_class_is_refused(load, refusal, column, negative, positive, is_trap):
    content, keys = f"y,{column}\n{negative},.9\n{positive},.1\n", {"positive": positive}
    if is_trap:
        assert "named after" in refusal(content, model={"probability": column}, **keys)
    model = {"probability": {positive: column} if is_trap else column}
    assert load(content, model=model, **keys).stored["m"].score.tolist() == [0.9, 0.1]


def test_an_answer_outside_the_classes_is_no_class_unless_it_has_a_column_of_scores(load):
    dataset = load("y,p\n" + "a,a\nc,c\n" * 3 + "c,I cannot say\n", model={"predicted": "p"}, positive="a")
    assert (dataset.task.classes, dataset.stored["m"].predicted.tolist()) == (["a", "c"], [0, 1] * 3 + [2])
    mapped = load("y,u,v,w\na,.5,.3,.2\nb,.1,.8,.1\n", model={"probability": {"a": "u", "b": "v", "c": "w"}})
    assert mapped.task.classes == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ("0,-1\n" * 5 + "1,1\n" * 95, "never predicted"),
        ("0,1\n" * 99 + "1,2\n", "never predicted"),
        ("1,0\n" * 5 + "2,1\n" * 50 + "3,2\n" * 50, "never predicted"),
        ("no,no\n" * 95 + "yes,fraud\n" * 5, "never predicted"),
        ("no,no\nyes,yes\n" * 50 + "yes,Y\n", "looks like one"),
        ("setosa,setosa\nvirginica,virginica\nother,other\n" * 30 + "setosa,setoza\n", "looks like one"),
        ("very good,very good\nbad,bad\nfair,fair\n" * 30 + "bad,very_good\n", "looks like one"),
        ("no,no\nyes,yes\n" * 39 + "no,unsure\n" * 22, "at most a fifth"),
    ],
)
def test_another_coding_or_spelling_is_refused(load, rows, says):
    with pytest.raises(DataError, match=says):
        load("y,p\n" + rows, model={"predicted": "p"})


@pytest.mark.parametrize("answer", ["-1", "2", "unsure", "The answer is 1"])
@pytest.mark.parametrize("keys", [{}, {"classes": [0, 1]}])
def test_a_fifth_of_the_answers_may_be_invalid(load, answer, keys):
    dataset = load("y,p\n" + "0,0\n1,1\n" * 4 + f"0,{answer}\n1,{answer}\n", model={"predicted": "p"}, **keys)
    assert (dataset.task.classes, dataset.stored["m"].predicted.tolist()[-3:]) == (["0", "1"], [1, 2, 2])


def test_a_probability_a_hair_outside_its_range_is_rounding(load, refusal):
    assert load("y,p\n1,1.00001\n0,-0.00001\n").stored["m"].score.tolist() == [1, 0]
    assert "not a probability" in refusal("y,p\n1,1.001\n0,0\n")


def test_the_prefixes_that_tools_give_labels_are_dropped(load, refusal):
    assert load("y,p\n0,LABEL_1\n1,LABEL_0\n", model={"predicted": "p"}).stored["m"].predicted.tolist() == [1, 0]
    assert "not one of" in refusal("y,p\nno,LABEL_0\nyes,LABEL_1\n", model={"predicted": "p"})


def test_booleans_predict_zero_and_one(load):
    assert load({"y": [0, 1], "p": [True, False]}, model={"predicted": "p"}).stored["m"].predicted.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("content", "model", "says"),
    [
        ("y,p\n1,.9\n0,NA\n", {"probability": "p"}, ["d.csv:3", "no prediction"]),
        ("y,p\n1,1\n0,NA\n", {"predicted": "p"}, ["d.csv:3", "no prediction"]),
        ("y,p\n1,90\n0,10\n", {"probability": "p"}, ["d.csv:2", "90", "score"]),
        ("y,p\n1,.9\n0,-inf\n", {"score": "p"}, ["d.csv:3", "finite"]),
        ("y,p\n1,.9\n0,0\n", {"predicted": "p"}, ["d.csv:2", "probability"]),
        ("y,p\ncat,0\ndog,1\nfox,2\n", {"predicted": "p"}, ["d.csv:2", '"cat"']),
        ("y,p\nyes,yes\nno,maybe\n", {"predicted": "p"}, ["d.csv:3", "maybe"]),
        ("y,p\n1,0\n2,1\n3,2\n", {"predicted": "p"}, ["d.csv:2", '"0"']),
        ("y,p\na,.1\nb,.2\nc,.3\n", {"probability": "p"}, ["two classes", "p_*"]),
        ("y,p0,p1,p2\na,1,0,0\nb,0,1,0\nc,0,0,1\n", {"probability": "p*"}, ["no column for the class"]),
        (
            "y,p0,p1,p2\n0,.5,.25,.25\n1,.25,.5,.25\n",
            {"probability": "p*"},
            ["d.csv:2", "0.75", "dataset.classes"],
        ),
        ("y,p0,p1,p1\n0,.5,.5,.5\n1,.5,.5,.5\n", {"probability": "p*"}, ["one column"]),
        ("y,p\n1,1\n0,0\n", {"predicted": "y"}, ["is the target"]),
    ],
)
def test_faults(refusal, content, model, says):
    message = refusal(content, model=model)
    assert all(words in message for words in says), message


def test_only_test_rows_need_a_prediction(load, refusal):
    config = {"split": {"column": "part"}}
    dataset = load("y,p,part\n1,,train\n0,.2,Test\n1,.8,test\n", config=config)
    assert dataset.stored["m"].score[dataset.is_test].tolist() == [0.2, 0.8]
    assert "d.csv:3" in refusal("y,p,part\n1,.5,train\n0,,test\n", config=config)
