"""Round numbers to cut at. They read well, and they give no cell's value away."""

import math

from evalreport.core.rows import Floats


def roundest_between(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    if low < 0 <= high:
        return 0.0
    first = -math.floor(math.log10(max(abs(low), abs(high), 1e-300)))
    for digits in range(first, first + 17):
        candidate = round(low / 2 + high / 2, digits)
        if low < candidate <= high:
            return candidate
    return high


def rounded(values: Floats, digits: int = 4) -> list[float]:
    """Values to some significant digits, which is all that a drawing shows."""
    return [float(f"{value:.{digits}g}") for value in values.tolist()]


def even_edges(low: float, high: float, bins: int) -> list[float]:
    """The edges of about `bins` equal bins that cover a range."""
    width = max(high / bins - low / bins, max(abs(low), abs(high)) * 1e-12, 1e-300) if high > low else abs(low) or 1.0
    power = math.floor(math.log10(width))
    step = next(factor * 10.0**power for factor in (1, 2, 5, 10) if factor * 10.0**power >= width * (1 - 1e-9))
    first = math.floor(low / step)
    return [round(place * step, -power) for place in range(first, max(first + 1, math.ceil(high / step - 1e-9)) + 1)]
