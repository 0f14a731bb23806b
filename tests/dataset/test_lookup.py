import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalreport.dataset import lookup

INTEGERS = [st.integers(-5, 30), st.integers(-(2**63), 2**63 - 1)]
TEXTS = [st.text(max_size=20), st.text("ab\0", max_size=3).map(lambda start: start + "é" * 40)]


@pytest.mark.parametrize("values", INTEGERS + TEXTS, ids=["serial", "scattered", "text", "long text"])
@pytest.mark.parametrize("collides", [False, True])
@given(data=st.data())
def test_every_method_finds_a_place_that_has_the_value(monkeypatch, values, collides, data):
    monkeypatch.setattr(lookup, "FEW_VALUES", 0)
    monkeypatch.setattr(lookup, "_MIXER", np.uint64(2**62) if collides else lookup._MIXER)
    pool = st.sampled_from([None, *data.draw(st.lists(values, min_size=1, max_size=20))])
    wanted, others = (data.draw(st.lists(pool, max_size=30)) for _ in range(2))
    kind = pa.int64() if values in INTEGERS else pa.large_string()
    found = lookup.places(pa.chunked_array([wanted[:3], wanted[3:]], kind), pa.array(others, kind))
    assert [[*others, None][at] for at in found] == [it if it in others else None for it in wanted]
    assert all(at == -1 for at, it in zip(found, wanted, strict=True) if it is None)
