import contextlib
import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evalreport.config.json_schema import json_schema
from evalreport.config.record import as_yaml, recorded_values
from evalreport.errors import ConfigError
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
        ("a: &a [*a]", "no anchor"),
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
