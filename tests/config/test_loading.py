import contextlib
import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import evalreport
from evalreport.config.json_schema import json_schema
from evalreport.config.record import as_yaml, recorded_values
from evalreport.core.errors import ConfigError
from evalreport.validation import load_config

SMALLEST = "dataset: iris\nmodel: lda\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, *settings, encoding="utf-8"):
        (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
        return load_config("c.yaml", settings)

    return load


def problems(load, text, *settings):
    with pytest.raises(ConfigError) as error:
        load(text, *settings)
    return str(error.value).splitlines()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_smallest_config_however_it_is_saved(load, encoding):
    config = load("title: Prüfung\t\r\ndataset: iris\r\nmodel: lda\r\nmetrics:\r\n", encoding=encoding)
    assert (config.name, config.title, config.dataset.name, list(config.models)) == ("c", "Prüfung", "iris", ["lda"])


def test_another_encoding_is_named_as_the_cause(load):
    with pytest.raises(ConfigError, match="Save it as UTF-8"):
        load("title: Prüfung\n" + SMALLEST, encoding="cp1252")


def test_numbers_are_numbers_and_labels_stay_as_written(load):
    config = load(
        "dataset: {path: d.csv, target: 1.10, positive: no, classes: [no, 010, null, 1:30, 2024-13-45]}\n"
        "model:\n  type: logistic_regression\n"
        "  params: {tol: 1e-3, max_iter: 1_000, fit_intercept: no, class_weight: None}\n"
        "split: {test_size: 2e-1, stratify: off}"
    )
    assert (config.dataset.target, config.dataset.positive) == ("1.10", "no")
    assert config.dataset.classes == ["no", "010", "null", "1:30", "2024-13-45"]
    assert config.model.params == {"tol": 0.001, "max_iter": 1000, "fit_intercept": False, "class_weight": None}
    assert (config.split.test_size, config.split.stratify) == (0.2, False)


def test_every_problem_is_reported_at_once_with_its_line(load):
    lines = problems(
        load,
        "dataset: irs\n"
        "models:\n"
        "  a: random_forrest\n"
        "  b: {type: knn, params: {n_neighbours: 3}, preproces: false}\n"
        "metrics: [f1]\n"
        "metrics: [acuracy]\n"
        "sections: [rock]\n"
        "seed: many\n",
    )
    expected = [
        (1, "iris"),
        (3, "random_forest"),
        (4, "preprocess?"),
        (4, "n_neighbors"),
        (6, "repeated key, first given on line 5"),
        (6, "accuracy?"),
        (7, "roc?"),
        (8, 'a whole number, not "many"'),
    ]
    assert len(lines) == len(expected)
    for line, (number, words) in zip(lines, expected, strict=True):
        assert line.startswith(f"c.yaml:{number}: ") and words in line


def test_anchors_and_merge_keys(load):
    config = load(
        "x-forest: &forest {type: random_forest, params: {max_depth: 2}}\n"
        "dataset: iris\n"
        "models: {a: *forest, b: {<<: *forest, type: extra_trees}}",
        "models.a.params.max_depth=7",
    )
    assert [(m.type, m.params["max_depth"]) for m in config.models.values()] == [
        ("random_forest", 7),
        ("extra_trees", 2),
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("x-0: &a0 [x]\n" + "".join(f"x-{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(9)), "expands past"),
        ("a: " + "[" * 40 + "]" * 40, "expands past"),
        ("a: &a [*a]", "expands past"),
        ("a: *b", "no anchor"),
        ("a: " + "[" * 200_000, "expands past"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        ("a: !!python/object/apply:os.mkdir [made]", "tags are not allowed"),
        ("", "a config is a mapping"),
        (SMALLEST + "---\n" + SMALLEST, "second document"),
        ("dataset:\n\tname: iris", "not tabs"),
        ('dataset: {path: "C:\\data\\x.csv"}', "Windows path"),
        ('dataset: {path: "C:\\temp\\new.csv", target: y}\nmodel: lda', "Windows path"),
        ("dataset: d.csv\nmodel: lda", "target: COLUMN"),
        ("dataset: iris", "model is missing"),
        ("dataset: iris\nmodels: {baseline: lda}", "taken"),
        ("dataset: iris\nmodels: [lda, lda]", "a second lda"),
        ("dataset: iris\nmodel: {type: lda, probability: p}", "not both"),
        (SMALLEST + "name: ../outside", "no folder"),
        (SMALLEST + "name: Index", "reserved"),
        (SMALLEST + "threshold: {recall: 0.9, top: 0.1}", "exactly one"),
        (SMALLEST + "threshold: {maximize: roc_auc}", "cannot maximize"),
        (SMALLEST + "threshold: .nan", "a number"),
        (SMALLEST + "gates: [{metric: f1}]", "needs min"),
        (SMALLEST + "gates: [{metric: f1, min: 0, model: qda}]", "Did you mean lda"),
        (SMALLEST + "gates: [{metric: roc_auc, min: 80}]", "runs from 0 to 1"),
        (SMALLEST + "gates: {roc_auc: 0.8}", "{metric: roc_auc, min: 0.8}"),
        (SMALLEST + "split: 0.2", "{test_size: 0.2}"),
        (SMALLEST + "template: " + "a" * 300, "too long"),
        (SMALLEST + "template: ~nobody-at-all/x", "not a folder"),
        (SMALLEST + "target: y", "goes under dataset"),
        (SMALLEST + "sections: lift", "Did you mean gain"),
        (SMALLEST + "metrics: f1, acuracy", "Did you mean accuracy"),
        ("dataset: iris\nmodel: {type: knn, n_neighbors: 3}", "go under params"),
        (SMALLEST + "metrics: [os:getcwd]", "--allow-code"),
    ],
    ids=lambda value: value[-25:],
)
def test_bad_configs(load, text, says):
    assert says in "\n".join(problems(load, text))


def test_set(load):
    config = load(SMALLEST + "metrics: [f1, mcc]", "split.folds=10", "metrics.1=kappa", "model.params.solver=lsqr")
    assert (config.split.folds, config.metrics, config.model.params) == (10, ["f1", "kappa"], {"solver": "lsqr"})
    assert problems(load, SMALLEST, "split.fold=3") == ["--set: split.fold: unknown key. Did you mean folds?"]
    assert "key=value" in problems(load, SMALLEST, "seed")[0]


def test_the_record_loads_again_and_holds_no_folder_of_the_machine(load, tmp_path):
    config = load(
        f"dataset: {{path: '{tmp_path / 'd.csv'}', target: y, positive: '010'}}\n"
        "models: {a: {type: knn, params: {p: 1}}, b: lda}\nthreshold: 0.3\ngates: [{metric: f1, class: x, min: 0.5}]"
    )
    text = as_yaml(recorded_values(config))
    assert tmp_path.name not in text
    again = load(text)
    assert (again.models, again.gates, again.threshold) == (config.models, config.gates, config.threshold)
    assert (str(again.dataset.path), again.dataset.positive) == ("d.csv", "010")


def test_the_json_schema_takes_the_shipped_configs_and_refuses_a_typo(pytestconfig):
    schema = json.loads(json.dumps(json_schema()))
    for path in (pytestconfig.rootpath / "configs").glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_bytes()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"dataset": "iris", "model": "lda", "split": {"test_szie": 0.2}}, schema)


KEYS = (
    "dataset name path target model models type params search split folds metrics gates metric min threshold costs <<"
)
WORDS = st.sampled_from(
    [*KEYS.split(), "iris", "lda", "f1", "0.5", "3", "null", "'*'", "&a x", "*a", "[]", "{}", '"\\0"']
)
VALUES = st.recursive(
    WORDS,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(WORDS, inner, max_size=4).map(
            lambda d: "{" + ", ".join(f"{k}: {v}" for k, v in d.items()) + "}"
        )
    ),
    max_leaves=10,
)


@settings(max_examples=200)
@given(
    st.dictionaries(st.sampled_from([*KEYS.split(), "template", "sections"]), VALUES, max_size=3), st.binary(max_size=3)
)
def test_any_file_gives_a_config_or_a_config_error(tmp_path_factory, values, tail):
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    values = {"dataset": "iris", "model": "lda"} | values
    path.write_bytes("".join(f"{key}: {value}\n" for key, value in values.items()).encode() + tail)
    with contextlib.suppress(ConfigError):
        assert load_config(path).models


@pytest.mark.parametrize(
    ("line", "setting", "key", "expected"),
    [
        ("examples: 5", "examples.columns=[a]", "examples", {"count": 5, "columns": ["a"]}),
        ("examples: 5", "examples.count=7", "examples", 7),
        ("threshold: 0.3", "threshold.value=0.4", "threshold", 0.4),
        ("threshold: 0.3", "threshold.top=", "threshold", 0.3),
        ("threshold: 0.3", "threshold.recall=0.9", "threshold", {"recall": 0.9}),
        (
            "threshold: {costs: {false_positive: 1, false_negative: 5}}",
            "threshold.costs.false_negative=9",
            "threshold",
            {"costs": {"false_positive": 1, "false_negative": 9}},
        ),
        ("", "dataset.params={}", "dataset", {"name": "iris", "params": {}}),
        ("metrics: f1, mcc", "metrics.1=kappa", "metrics", ["f1", "kappa"]),
        ("slices: a", "slices.0=b", "slices", ["b"]),
    ],
)
def test_set_reaches_into_every_short_form(load, line, setting, key, expected):
    assert recorded_values(load(SMALLEST + line, setting))[key] == expected


@pytest.mark.parametrize("models", ["[knn, lda]", "{0: knn, b: lda}"])
def test_set_reaches_into_a_model_among_several(load, models):
    config = load(f"dataset: iris\nmodels: {models}", "models.0.params.p=1")
    assert [(model.type, model.params) for model in config.models.values()] == [("knn", {"p": 1}), ("lda", {})]


AWKWARD = [
    "\\t",
    "\t",
    "A:high",
    "/",
    "/home",
    "/a/b",
    "C:\\a",
    "\\N",
    "None",
    "null",
    "1e3",
    "1_0",
    "no",
    "010",
    "~",
    "x: y",
    "#",
    "é",
]


@given(st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=4))
def test_the_record_keeps_any_text(tmp_path_factory, text):
    dataset = {"path": "d.csv", "target": text, "positive": text, "separator": text, "labels": {text: text}}
    model = {"type": "sklearn.dummy.DummyClassifier", "params": {"constant": text}}
    config = load_config({"name": "n", "dataset": dataset, "model": model, "title": text, "slices": [text]})
    path = tmp_path_factory.getbasetemp() / "record.yaml"
    path.write_text(as_yaml(recorded_values(config)), encoding="utf-8")
    assert load_config(path).model_dump() == config.model_dump()


def test_the_record_runs_again_and_gives_the_same_numbers(load, tmp_path):
    rows = "".join(f"{row % 7 + row % 2}\t{'A:high' if row % 2 else 'B:low'}\n" for row in range(60))
    (tmp_path / "d.txt").write_text(f"x\ty\n{rows}")
    load(
        "dataset: {path: d.txt, target: y, positive: 'A:high', separator: '\\t'}\n"
        "model: {type: logistic_regression, params: {class_weight: {'A:high': 3}}}\nexamples: 2"
    )
    first = evalreport.run("c.yaml").results
    load(first.provenance.config)
    again = evalreport.run("c.yaml").results
    assert (again.metrics, again.provenance) == (first.metrics, first.provenance)


def test_the_record_keeps_two_files_of_one_name_apart(load):
    values = recorded_values(load("dataset: {path: /a/d.csv, target: y}\nmodel: lda\nsplit: {test: /b/d.csv}"))
    assert (values["dataset"]["path"], values["split"]["test"]) == ("d.csv", "2/d.csv")


def test_the_json_schema_takes_what_an_editor_reads_as_text_or_as_nothing():
    values = {"dataset": "iris", "model": "lda", "split": {"stratify": "no"}, "slices": None, "threshold": 0.3}
    jsonschema.validate(values, json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(values | {"split": {"stratify": "maybe"}}, json_schema())
