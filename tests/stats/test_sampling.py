import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from evalreport.stats.sampling import balanced_rows, proportional_rows


@settings(max_examples=60, deadline=None, derandomize=True)
@given(totals=st.lists(st.integers(0, 200), min_size=2, max_size=6).filter(any), count=st.integers(1, 500))
def test_subsamples_are_near_their_size_and_lose_no_class(totals, count):
    truth = np.repeat(np.arange(len(totals)), totals)
    for choose in (balanced_rows, proportional_rows):
        rows = choose(truth, count, np.random.default_rng(0))
        assert min(count, len(truth)) <= len(set(rows)) == len(rows) <= count + len(totals)
        assert set(truth[rows]) == set(truth)
