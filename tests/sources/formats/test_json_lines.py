import numpy as np
import pytest


@pytest.mark.parametrize(
    "content",
    [
        '{"y": 1, "p": 0.9}\n\n{"p": 0, "y": 0}',
        '{"y": "1", "p": "0.9"}\r\n{"y": 0.0, "p": 0, "extra": [1]}\r\n',
        '{"y": 1, "p": 0.9, "x": NaN}\r{"y": 0, "p": 0}\r',
        '[\n {"y": 1, "p": 0.9},\n {"y": 0, "p": 0}\n]',
    ],
)
def test_spellings(load, content):
    dataset = load(content, file="d.jsonl")
    assert (dataset.task.classes, dataset.stored["m"].score.tolist()) == (["0", "1"], [0.9, 0])


def test_nested_objects_become_columns(load):
    content = '{"y": "cat", "p": {"dog": 0.1, "cat": 0.9}}\n{"y": "dog", "p": {"cat": 0.3, "dog": 0.7}}\n'
    dataset = load(content, file="d.jsonl", model={"probability": "p.*"}, positive="dog")
    assert dataset.stored["m"].score.tolist() == [0.1, 0.7]


def test_keys_and_types_may_change_far_down_the_file(load):
    content = '{"y": 0, "x": 1, "tags": ["a"]}\n' * 10_001 + '{"y": 1, "x": 2.5, "late": 7}\n'
    dataset = load(content, file="d.jsonl", model="lda")
    np.testing.assert_equal(dataset.frame.tail(2).to_numpy(), [[1, np.nan], [2.5, 7]])
    assert [column.left_out for column in dataset.info.columns] == [None, "lists or objects", None]


@pytest.mark.parametrize(
    ("last", "says"),
    [
        ('{"y": 0, "p": 0.', "not valid JSON"),
        ("[0, 0.5]", "object"),
        ('{"y": 0}', "no prediction"),
        ("[" * 200_000, "nested"),
    ],
    ids=["cut short", "a list", "a key missing", "deep"],
)
def test_a_fault_names_its_line(refusal, last, says):
    message = refusal('{"y": 1, "p": 0.9}\n\n' + last, file="d.jsonl")
    assert "d.jsonl:3" in message and says in message


def test_keys_that_are_not_named_do_not_count(load):
    content = "".join(f'{{"y": {n % 2}, "p": 0.5, "words": {{"w{n}": 1}}, "k{n}": 1}}\n' for n in range(25_000))
    assert load(content, file="d.jsonl").info.rows == 25_000


def test_an_object_whose_keys_are_data_is_one_column(load):
    content = "".join(f'{{"y": {n % 2}, "x": {n % 7}, "words": {{"w{n}": 1}}}}\n' for n in range(10_005))
    columns = load(content, file="d.jsonl", model="lda").info.columns
    assert [(it.name, it.left_out) for it in columns] == [("x", None), ("words", "lists or objects")]


def test_a_nested_key_may_be_named_and_may_come_late(load):
    content = '{"p": 0.5, "meta": {"a": 1}}\n{"p": 0.2, "meta": {"Truth": {"y": 1}}}\n'
    assert load(content, file="d.jsonl", target="meta.truth.y").stored["m"].score.tolist() == [0.2]


@pytest.mark.parametrize(
    ("file", "start", "end"), [("d.jsonl", '{"y": 1, "p": 0.9}\n{"t": "', '"}\n'), ("d.csv", 'y,p,t\n1,0.9,"', '"\n')]
)
def test_a_row_that_is_too_long_is_refused_for_that(refusal, file, start, end):
    assert f"{file}:2: this row is past the limit" in refusal(start + "x" * 17_000_000 + end, file=file)
