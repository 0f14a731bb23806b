import html
import json

import nbformat
import pytest
from nbclient import NotebookClient

import evalreport


@pytest.fixture(scope="module")
def report():
    return evalreport.evaluate(
        [0, 0, 1, 1] * 10,
        score=[1, 3, 2, 4] * 10,
        metrics=["roc_auc", "brier"],
        gates=[{"metric": "roc_auc", "min": 0.9}],
    )


def test_metrics_has_the_fields_of_the_results_file(report, tmp_path):
    saved = json.loads(report.save(tmp_path / "r.json").read_bytes())["metrics"]
    assert set(report.metrics) == {*saved[0], "slice_column", "slice_value"}
    assert len(report.metrics) == len(saved)
    assert report.metrics.value.dtype == float


def test_the_repr_is_a_table_with_what_went_wrong(report):
    _, header, auc, brier, gate, *_ = repr(report).splitlines()
    assert header.split() == ["model", "baseline"]
    assert auc.startswith("roc_auc  0.750 (") and "0.500" in auc
    assert brier.split()[:3] == ["brier", "undefined", "0.250"]
    assert gate.startswith("Gate failed")


def test_save_replaces_its_own_page(report, tmp_path):
    path = tmp_path / "new" / "r.html"
    assert b"<script" in report.save(str(path)).read_bytes()
    assert b"<script" not in report.save(path, static=True).read_bytes()


@pytest.mark.parametrize("name", ["mine.html", "mine.json", "mine.csv"])
def test_save_leaves_other_files_alone(report, tmp_path, name):
    (tmp_path / name).write_text("precious")
    with pytest.raises(evalreport.InputError, match=name):
        report.save(tmp_path / name)
    assert (tmp_path / name).read_text() == "precious"


def test_a_notebook_shows_the_page_inline(tmp_path):
    cell = nbformat.v4.new_code_cell(
        "import evalreport\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB): pass\n"
        "data = {'name': 'make_classification', 'params': {'n_samples': 5000}}\n"
        "evalreport.run({'dataset': data, 'model': Mine(), 'title': 'A \"quoted\" title'}, jobs=2)"
    )
    NotebookClient(nbformat.v4.new_notebook(cells=[cell]), resources={"metadata": {"path": tmp_path}}).execute()
    (output,) = cell.outputs
    page = html.unescape(output.data["text/html"].split('srcdoc="')[1].split('"')[0])
    assert "<svg" in page and page.rstrip().endswith("</html>")
    assert output.data["text/plain"].startswith('A "quoted" title')
    assert not list(tmp_path.iterdir())


def test_save_replaces_no_json_but_our_own(tmp_path):
    report, path = evalreport.evaluate([0, 1], predicted=[0, 1]), tmp_path / "a.json"
    path.write_text(theirs := '{"schema_version": 1, "name": "report", "precious": true}')
    with pytest.raises(evalreport.InputError, match="did not write"):
        report.save(path)
    assert path.read_text() == theirs
    assert report.save(report.save(tmp_path / "b.json")).stat().st_size
