"""The exceptions that users see. Each message gives the place, the value and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class EvalReportError(Exception):
    """The base of every error that evalreport raises on purpose."""

    exit_status = 1


class OutputError(EvalReportError):
    """A report could not be drawn or written."""


class WorkerError(EvalReportError):
    """A worker process or a cluster failed."""


class InputError(EvalReportError):
    """Something that the user gave is wrong."""

    exit_status = 2


class ConfigError(InputError):
    """A config is wrong. The message holds one line for each problem."""


class DataError(InputError):
    """A dataset or a results file cannot be used as it is."""


class ModelError(InputError):
    """A model cannot be loaded, fitted or applied."""


class CostWarning(UserWarning):
    """Fits that are about to start are expected to take very long, or much memory."""


class MemoryWarning(CostWarning):
    """Even one of them alone may not fit in memory."""


def did_you_mean(word: str, options: Iterable[str], most: int = 20) -> str:
    """A sentence that names the nearest option or, when none is near, lists them."""
    by_folded = {option.casefold(): option for option in options}
    if near := get_close_matches(word.casefold()[:100], by_folded, n=1):
        return f"Did you mean {by_folded[near[0]]}?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:most])}{', ...' if len(names) > most else '.'}"
