"""Evaluate classifiers into one self-contained HTML report."""

from importlib import import_module
from typing import TYPE_CHECKING

from evalreport.core.errors import (
    ConfigError,
    CostWarning,
    DataError,
    EvalReportError,
    InputError,
    ModelError,
    OutputError,
    WorkerError,
)

if TYPE_CHECKING:
    from evalreport.api import Report, evaluate, run

__version__ = "0.1.0"
__all__ = [
    "ConfigError",
    "CostWarning",
    "DataError",
    "EvalReportError",
    "InputError",
    "ModelError",
    "OutputError",
    "Report",
    "WorkerError",
    "evaluate",
    "run",
]


def __getattr__(name: str) -> object:
    """Load the API on first use, so that importing the package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'evalreport' has no attribute '{name}'")
    return getattr(import_module("evalreport.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
