"""Estimates in words, no more exact than they are."""

from evalreport.core.display import plural

_UNITS = (("year", 365 * 86_400), ("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))


def duration(seconds: float) -> str:
    """To one digit, such as "20 minutes"."""
    unit, length = next((it for it in _UNITS if seconds >= 1.5 * it[1]), _UNITS[-1])
    return plural(max(round(float(f"{seconds / length:.1g}")), 1), unit)


def memory_size(size: float) -> str:
    """To two digits, such as "2.7 GB"."""
    size = float(f"{max(size, 1e6):.2g}")
    unit, length = ("TB", 1e12) if size >= 1e12 else ("GB", 1e9) if size >= 1e9 else ("MB", 1e6)
    return f"{size / length:,.1f}".removesuffix(".0") + f" {unit}"
