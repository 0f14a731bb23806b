import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalreport.core import display
from evalreport.results.estimates import Estimate

quick = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.7881508078994613, "0.788"),
        (0.9996, "0.9996"),
        (0.99999, ">0.9999"),
        (1 - 1e-16, "1.000"),
        (1.00001, "<1.0001"),
        (0.0003, "0.0003"),
        (1e-9, "<0.0001"),
        (-1e-9, ">−0.0001"),
        (-0.0, "0.000"),
        (-0.25, "−0.250"),
        (12.345, "12.35"),
        (4000.0, "4,000"),
        (None, "undefined"),
    ],
)
def test_number(value, text):
    assert display.number(value) == text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.47, "47%"), (0.08, "8%"), (0.034, "3.4%"), (0.9996, "99.96%"), (0.999999, ">99.99%"), (1, "100%"), (0, "0%")],
)
def test_percent(share, text):
    assert display.percent(share) == text


@quick
@given(st.floats(1e-10, 1 - 1e-10))
def test_rounding_never_fakes_an_end(value):
    assert 0 < float(display.number(value).lstrip("<>")) < 1
    assert 0 < float(display.percent(value).strip("<>%")) < 100


def test_a_narrow_interval_gets_more_decimals():
    estimate = Estimate(value=0.83121, low=0.83112, high=0.83131)
    assert display.with_span(estimate.value, estimate) == "0.8312 (0.8311 to 0.8313)"


def test_money_keeps_its_digits():
    small, large = Estimate(low=0.00361, high=0.00512), Estimate(low=1_100_000.4, high=1_400_000.6)
    assert display.with_span(0.00432, small) == "0.0043 (0.0036 to 0.0051)"
    assert display.with_span(1_234_567.8, large) == "1,234,568 (1,100,000 to 1,400,001)"
    amounts = [display.brief(value) for value in (0, 0.004321, 0.75, 104.21, 796_250.2, 1_031_017, 5.4e9)]
    assert amounts == ["0", "0.00432", "0.750", "104.2", "796,250", "1.03M", "5.40B"]
    prices = [display.price(cost) for cost in (2.5e6, 0.004, 2e-5, "value")]
    assert prices == ["2,500,000", "0.004", "0.00002", "the row's “value”"]


def test_counts_and_differences():
    assert [display.count(value) for value in (223.0, 4000, 2.55, 0.0004)] == ["223", "4,000", "2.5", "0.0004"]
    assert [display.signed(value) for value in (0.021, -0.021, 0.0)] == ["+0.021", "−0.021", "0.000"]
    assert [display.plural(value, "row") for value in (1, 1200)] == ["1 row", "1,200 rows"]


def test_thresholds_near_the_ends_stay_apart():
    assert [display.cutoff(value) for value in (0.17823, 2.5e-7, 0.999995)] == ["0.178", "2.5e-07", "0.999995"]


def test_listing():
    assert [display.listing("abc"[:length]) for length in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert display.listing("abcdefg", most=3) == "a, b and 5 more"


@quick
@given(st.text(), st.integers(3, 60))
def test_a_shortened_name_is_one_short_line(name, most):
    short = display.shorten(name, most)
    assert len(short) <= most
    assert len(short.splitlines()) <= 1


def test_a_shortened_name_keeps_both_ends():
    assert display.shorten("gradient_boosting_v2", 12) == "gradien…g_v2"
    assert display.legible("a\x0bb\u202ec") == r"a\x0bb\u202ec"


def test_a_bound_is_rounded_outwards_to_the_end_of_the_range():
    assert display.span(Estimate(low=0.987, high=0.999999)) == "0.987 to 1.000"
    assert display.span(Estimate(low=1e-7, high=0.2)) == "0.000 to 0.200"
