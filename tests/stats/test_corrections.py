import pytest

from benchmarks.corrections import CORRECTIONS, rates


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_correction_holds_the_level_where_the_plain_method_does_not(name):
    corrected, plain = rates(CORRECTIONS[name], draws=200)
    assert plain < 0.9 <= corrected
