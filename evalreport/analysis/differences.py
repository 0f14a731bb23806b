"""The difference between estimates from separate rows. History uses it, so it imports nothing heavy."""

import math


def difference_bounds(a: tuple[float, float, float], b: tuple[float, float, float]) -> tuple[float, float]:
    """The interval of a minus b on separate rows, from the value, low and high of each (Newcombe's method)."""
    (a_value, a_low, a_high), (b_value, b_low, b_high) = a, b
    return (
        a_value - b_value - math.hypot(a_value - a_low, b_high - b_value),
        a_value - b_value + math.hypot(a_high - a_value, b_value - b_low),
    )
