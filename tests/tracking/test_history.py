import msgspec
import pytest

from evalreport.results.envelope import Run
from evalreport.tracking.history.changes import describe_history
from tests.batch.project import columns, evaluated


def run(data, **keys):
    return evaluated(data, **keys)[1]


def past(data, **keys):
    return msgspec.json.decode(run(data, **keys).to_json(), type=Run)


def right(hits, rows):
    truth = [row % 2 for row in range(rows)]
    return {"y": truth, "p": truth[:hits] + [1 - label for label in truth[hits:]]}


def test_the_interval_of_a_change_is_newcombes():
    """Newcombe (1998), Statistics in Medicine 17:873, example (a) by method 10: 56/70 against 48/80."""
    (change,) = describe_history(run(right(56, 70)), [past(right(48, 80))], 1).changes
    assert (change.difference, change.low, change.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize("metric", ["accuracy", "false_negative_rate"])
@pytest.mark.parametrize(
    ("wrong", "on_new_rows", "on_the_same"),
    [(15, "same", "same"), (17, "noise", "worse"), (40, "worse", "worse"), (0, "better", "better")],
)
def test_verdicts(metric, wrong, on_new_rows, on_the_same):
    other_rows = {name: column[::-1] for name, column in columns(15).items()}
    for before, verdict in ((other_rows, on_new_rows), (columns(15), on_the_same)):
        (change,) = describe_history(run(columns(wrong), metrics=metric), [past(before, metrics=metric)], 1).changes
        assert (change.verdict, change.same_rows) == (verdict, before is not other_rows)


def test_an_identifier_tells_the_same_rows_in_any_order_from_others_of_the_same_classes():
    now = run(columns(17) | {"loan_id": list(range(100, 200))})
    shuffled = {name: column[::-1] for name, column in (columns(15) | {"loan_id": list(range(100, 200))}).items()}
    others = columns(15) | {"loan_id": list(range(300, 400))}
    assert [describe_history(now, [past(it)], 1).changes[0].verdict for it in (shuffled, others)] == ["worse", "noise"]


def test_a_slow_slide_shows_over_the_trend():
    runs = [past(right(900 - 10 * night, 1000 + night)) for night in range(8)]
    history = describe_history(run(right(820, 1008)), runs, 8)
    assert [it[0].verdict for it in (history.changes, history.over_trend)] == ["noise", "worse"]
    assert history.longer_view("m", "accuracy") == [("the start of the trend", history.over_trend[0])]


def test_the_trend_marks_changes_of_data_and_config():
    history = describe_history(run(columns(5), seed=1), [past(columns()), past(columns()), past(columns(5))], 3)
    assert [point.values["m"][0] for point in history.trend] == [1, 1, 0.95, 0.95]
    assert [point.data_changed for point in history.trend] == [False, False, True, False]
    assert [point.config_changed for point in history.trend] == [False, False, False, True]


@pytest.mark.parametrize(
    ("dataset", "says"),
    [
        ({"target": "y", "positive": 0}, "another positive class"),
        ({"target": "z"}, "another target"),
        ({"target": "y", "classes": [0, 1, 2]}, "other classes"),
        ({"target": "y", "weight": "w"}, "other weights"),
    ],
)
def test_unlike_runs_are_named_and_not_compared(dataset, says):
    unlike = past(columns() | {"z": columns()["y"], "w": [1, 2] * 50}, dataset=dataset)
    history = describe_history(run(columns(5)), [unlike], 1)
    assert (history.changes, len(history.trend)) == ([], 1)
    assert says in history.notes[0]

    history = describe_history(run(columns(5)), [past(columns(1)), unlike], 2)
    assert history.changes[0].previous == 0.99
    assert "last comparable run" in history.notes[1]
