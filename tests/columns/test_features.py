import msgspec
import numpy as np
import pytest

ROWS = 120
RANDOM = np.random.default_rng(0)
BASE = {"y": np.arange(ROWS) % 2, "x": RANDOM.normal(size=ROWS)}
REMARKS = [f"called back {count} times about the loan" for count in range(ROWS)]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(ROWS), "a row index"),
        ("n", RANDOM.permutation(ROWS) + 1, "a row index"),
        ("Unnamed: 0", np.arange(ROWS) % 40 * 3, "a row index"),
        ("customerID", np.arange(ROWS) // 3 * 17, "an identifier"),
        ("patientid", RANDOM.integers(0, 10**5, ROWS), "an identifier"),
        ("acct", RANDOM.integers(10**9, 10**10, ROWS), "an identifier"),
        ("ref", np.cumsum(RANDOM.integers(1, 50, ROWS)), "an identifier"),
        ("contact", [f"user{count}@example.org" for count in range(ROWS)], "an identifier"),
        ("order_no", [*map(str, range(500, 499 + ROWS)), "C17"], "an identifier"),
        ("story", REMARKS, "free text"),
        ("Notes", [*REMARKS[:5], *[None] * (ROWS - 5)], "free text"),
        ("country", ["FR"] * ROWS, "constant"),
        ("spare", [None] * ROWS, "empty"),
        ("income", np.sort(RANDOM.choice(10**5, ROWS, replace=False)), None),
        ("region_id", np.arange(ROWS) % 5, None),
        ("amount_paid", RANDOM.choice(10**6, ROWS, replace=False), None),
        ("body mass index", RANDOM.integers(15, 60, ROWS), None),
        ("ticked", ["x", None] * (ROWS // 2), None),
        ("town", [f"town {count % 50}" for count in range(ROWS)], None),
        ("answer", ["I agree with this statement", "I do not agree with it"] * (ROWS // 2), None),
        ("day", np.datetime64("2024-01-01") + np.arange(ROWS), None),
    ],
)
def test_what_is_left_out_by_default(load, name, values, reason):
    dataset = load(BASE | {name: values}, model="lda")
    assert dataset.info.columns[1].left_out == reason
    assert dataset.features == (["x"] if reason else ["x", name])
    assert list(dataset.frame) == ["x", name]


def test_features_forces_a_column_in_and_exclude_keeps_one_out(load):
    data = BASE | {"id": np.arange(ROWS), "junk": ["1"] * (ROWS - 1) + ["oops"]}
    dataset = load(data, model="lda", features=["ID"])
    assert (dataset.features, dataset.info.columns[0].identifier) == (["id"], True)
    assert list(load(data, model="lda", exclude=["junk"]).frame) == ["x", "id"]


def test_role_columns_are_never_features(load, refusal):
    p = RANDOM.random(ROWS)
    roles = {"w": p + 1, "g": BASE["y"], "t": p, "part": ["train", "test"] * 60, "p": p, "other": (1 - p).round(2)}
    models = {"trained": "lda", "stored": {"probability": "p"}}
    keys = {"weight": "w", "group": "g", "time": "t"}
    config = {"models": models, "split": {"column": "part"}, "slices": ["x"]}
    assert list(load(BASE | roles, config=config, **keys).frame) == ["x"]
    assert "already dataset.weight" in refusal(BASE | roles, config=config, features=["x", "w"], **keys)


def test_every_unknown_column_is_reported_at_once(refusal):
    lines = refusal("y,p,Income\n1,.9,3\n", weight="incme", config={"slices": ["job"]}).splitlines()
    assert len(lines) == 2 and 'Did you mean "Income"?' in lines[0]


def test_no_cell_or_folder_enters_the_description(load, tmp_path):
    rows = [f"{at % 2},SECRET{at},{['1', '2', 'SECRET+'][at % 3]},{4242 + at % 3}%" for at in range(30)]
    info = load("\n".join(["SECRET title", "y,id,mixed,rate", *rows, "Total,,,4242"]), model="lda").info
    text = msgspec.json.encode(msgspec.structs.replace(info, fingerprint="")).decode()
    assert len(info.notes) == 4
    assert not any(secret in text for secret in ("SECRET", "4242", tmp_path.name))


@pytest.mark.parametrize(
    ("name", "values", "repeats"),
    [
        *((name, np.arange(ROWS) % 12, True) for name in ("id", "subject", "Patient", "customer_id", "patientNo")),
        ("subject", [f"S{row % 10}" for row in range(ROWS)], True),
        ("id", [f"S{min(row, ROWS - 2)}" for row in range(ROWS)], False),
    ],
)
def test_a_subject_is_no_feature_and_is_known_to_repeat(load, name, values, repeats):
    dataset = load(BASE | {name: values}, model="lda")
    assert (dataset.features, dataset.info.columns[1].repeats) == (["x"], repeats)


@pytest.mark.parametrize(("name", "count"), [("region_id", 12), ("loan code", 12), ("subject", 9)])
def test_a_category_with_a_name_like_an_identifier_is_a_feature(load, name, count):
    assert load(BASE | {name: np.arange(ROWS) % count}, model="lda").features == ["x", name]


def test_an_excluded_subject_still_repeats(load):
    dataset = load(BASE | {"patient": np.arange(ROWS) // 4}, model="lda", exclude=["patient"])
    assert [subjects.column for subjects in dataset.subjects] == ["patient"]
    assert list(dataset.frame) == ["x"]
