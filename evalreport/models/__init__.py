"""`Dataset` to `Predictions`: splits, fitting, stored columns, thresholds and the baseline."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalreport.models.prediction import check_models, predict

__all__ = ["check_models", "predict"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that checking a config against the catalogue stays quick."""
    if name in __all__:
        return getattr(import_module("evalreport.models.prediction"), name)
    raise AttributeError(name)
