import json
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from evalreport import DataError
from evalreport.columns.kinds.vectors.reading import holds_vectors, read_vectors
from evalreport.core.labels import Labels
from evalreport.sources.table import Header, Table

NAMES = ["cat", "dog", "it's"]
MATRIX = np.array([[0.25, 0.75, 0.0], [1e-5, 0.0, -2.5], [0.0, 0.0, 0.0], [1.0, 2.0, 3.0]])


def table_of(cells):
    cells = cells if isinstance(cells, pa.Array | pa.ChunkedArray) else pa.array(cells)
    return Table("d", Header("d", ["v"]), {"v": cells}, lambda row: f"d:{row + 1}")


def read(cells, names=NAMES):
    table = table_of(cells)
    assert holds_vectors(table, "v")
    return read_vectors(table, "v", Labels(names))


def sparse(row):
    places = np.flatnonzero(row).tolist()
    return {"type": 0, "size": len(row), "indices": places, "values": [row[at] for at in places]}


def dense(row):
    return {"type": 1, "size": None, "indices": None, "values": row}


def pairs(row):
    return sorted(
        ({"label": name, "score": it} for name, it in zip(NAMES, row, strict=True)), key=lambda it: it["score"]
    )


UNNAMED = {
    "list": lambda row: row,
    "batch of one": lambda row: [row],
    "JSON": json.dumps,
    "nested JSON": lambda row: json.dumps([row]),
    "JSON of texts": lambda row: json.dumps(list(map(str, row))),
    "NumPy": lambda row: np.array2string(np.array(row), precision=17, max_line_width=20),
    "NumPy's repr": lambda row: f"array({row}, dtype=float32)",
    "NumPy's scalars": lambda row: f"[{', '.join(f'np.float64({it})' for it in row)}]",
    "tuple": lambda row: str(tuple(row)),
    "PostgreSQL": lambda row: "{" + ",".join(map(str, row)) + "}",
    "Spark, sparse text": lambda row: "({size},{indices},{values})".format(**sparse(row)).replace(" ", ""),
    "Spark, sparse": sparse,
    "Spark, dense": dense,
    "Spark, both": lambda row: sparse(row) if 0 in row else dense(row),
    "Spark, as JSON": lambda row: json.dumps(sparse(row) if 0 in row else {"type": 1, "values": row}),
    "mixed files": lambda row: json.dumps(dense(row) if row[0] > 0.5 else row),
}
NAMED = {
    "struct": lambda row: dict(zip(NAMES, row, strict=True)),
    "pairs": pairs,
    "parallel lists": lambda row: {"ids": ["7", "8", "9"], "classes": NAMES[::-1], "scores": row[::-1]},
}
NAMED |= {f"{name} as JSON": lambda row, form=form: json.dumps(form(row)) for name, form in NAMED.items()}
NAMED |= {"repr": lambda row: str(pairs(row)), "tuples": lambda row: str(list(zip(NAMES, row, strict=True)))}


@pytest.mark.parametrize("form", [*UNNAMED, *NAMED])
@settings(max_examples=8, derandomize=True, deadline=None)
@given(arrays(float, (4, 3), elements=st.floats(-1e6, 1e6, allow_subnormal=False) | st.just(0.0)), st.integers(0, 8))
def test_every_form_gives_the_numbers_back(form, drawn, gap):
    matrix = np.vstack([MATRIX, drawn])
    cells = [(UNNAMED | NAMED)[form](row) for row in matrix.tolist()]
    cells = pa.array([*cells[:gap], None, *cells[gap:]])
    vectors = read(pa.chunked_array([cells[:3], cells[3:]]))
    order = [vectors.labels.index(name) for name in NAMES] if form in NAMED else [0, 1, 2]
    np.testing.assert_allclose(vectors.values[:, order], np.insert(matrix, gap, np.nan, axis=0), 1e-12, 1e-16)
    assert (vectors.labels is None) == (form in UNNAMED)


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float32(), 3), pa.large_list(pa.float64()), pa.list_view(pa.float64())], ids=str
)
def test_arrows_kinds_of_list(kind):
    np.testing.assert_allclose(read(pa.array(MATRIX.tolist(), kind)[1:]).values, MATRIX[1:], 1e-6)


def test_tensors_maps_and_keys_that_are_numbers():
    assert read(pa.FixedShapeTensorArray.from_numpy_ndarray(MATRIX)).values.tolist() == MATRIX.tolist()
    for cells in (
        pa.array([[(1, 0.75), (0, 0.25)]], pa.map_(pa.int64(), pa.float64())),
        ["{0: 0.25, 1: 0.75}"],
        [[{"prob": 0.75, "label": 1.0}, {"prob": 0.25, "label": 0.0}]],
    ):
        vectors = read(cells, ["0", "1"])
        assert (vectors.labels, vectors.values.tolist()) == (["0", "1"], [[0.25, 0.75]])


@pytest.mark.parametrize("cells", [["0.5", "(1,5)"], ["(3.5)", "2"], [0.5], ["a", "b"], ["1", "2", "[3]"]])
def test_plain_values_are_no_vectors(cells):
    assert not holds_vectors(table_of(cells), "v")


@pytest.mark.parametrize(
    ("good", "bad", "says"),
    [
        ([0.1, 0.9], [0.1], "length 1"),
        ("[0.1, 0.9]", "[0.1, 0.2, 0.7]", "length 3"),
        ("[0.1, 0.9]", "[0.1, high]", '"high"'),
        ("[0.1, 0.9]", "[0.1 ... 0.9]", '"..."'),
        ("[0.1, 0.9]", "[0.1,, 0.9]", "not a vector"),
        ("[0.1, 0.9]", "[0.1, 0.9", "not a vector"),
        ("[0.1, 0.9]", "0.9", "not a vector"),
        ("[0.1, 0.9]", "(2,[2],[1.0])", "outside its size"),
        ("[0.1, 0.9]", "(2,[0,1],[1.0])", "differ in number"),
        ("[0.1, 0.9]", "(999999999,[0],[1.0])", "past the limit"),
        ('{"cat": 0.1, "dog": 0.9}', "[0.1, 0.9]", "without labels"),
        ('{"cat": 0.1, "dog": 0.9}', '{"cat": 0.1, "dog"', "not a vector"),
        ('{"cat": 0.1, "dog": 0.9}', '{"cat": __import__("os").getpid()}', "not a vector"),
        ([{"label": "cat", "p": 1.0}], [{"label": "cat", "p": 0.5}] * 2, "two values"),
        ({"classes": ["cat"], "scores": [1.0]}, {"classes": ["cat"], "scores": [0.5, 0.5]}, "differ in length"),
    ],
)
def test_a_fault_names_its_row(good, bad, says):
    with pytest.raises(DataError, match=r'^d:4: column "v"') as caught:
        read([good, None, good, bad, good])
    assert says in str(caught.value)


def test_rows_past_the_first_block_of_objects():
    cells = ['{"cat": 0.25, "dog": 0.75}'] * 1500 + ["{'dog': 1}"]
    np.testing.assert_equal(read(cells).values[-2:], [[0.25, 0.75], [np.nan, 1]])
    with pytest.raises(DataError, match=r"^d:1502:"):
        read([*cells, "{'dog' 1}"])


def test_printed_vectors_need_neither_pandas_nor_scikit_learn(tmp_path):
    rows = ['0,"[0.8, 0.2]","{""0"": 0.8, ""1"": 0.2}"', "1,\"(2,[1],[1.0])\",\"{'0': 0.4, '1': 0.6}\""]
    (tmp_path / "d.csv").write_text("\n".join(["y,a,b", *rows * 15]))
    config = {"dataset": {"path": "d.csv", "target": "y"}, "models": {"a": {"probability": "a"}, "b": {"logits": "b"}}}
    code = f"import sys, evalreport; evalreport.run({config}); assert not {{'pandas', 'sklearn'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path}; {code}"], cwd=tmp_path, check=True)
