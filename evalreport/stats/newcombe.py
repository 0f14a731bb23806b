"""The difference between estimates from separate rows. History uses it, so it does not import NumPy."""

from typing import Any

from evalreport.results.estimates import Estimate

Bounded = tuple[Any, Any, Any]  # a value, its lower bound and its upper bound: numbers, or arrays of them


def square_and_add(a: Bounded, b: Bounded) -> tuple[Any, Any]:
    """The interval of a minus b, from their own (Newcombe, 1998)."""
    below = ((a[0] - a[1]) ** 2 + (b[2] - b[0]) ** 2) ** 0.5
    above = ((a[2] - a[0]) ** 2 + (b[0] - b[1]) ** 2) ** 0.5
    return a[0] - b[0] - below, a[0] - b[0] + above


def difference_bounds(a: Estimate, b: Estimate) -> tuple[float, float] | None:
    """The same for two estimates. None unless both have an interval."""
    ours, theirs = ((each.value, each.low, each.high) for each in (a, b))
    return None if None in (*ours, *theirs) else square_and_add(ours, theirs)
