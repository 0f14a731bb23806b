"""Fitted models from files."""

from pathlib import Path
from typing import Any

from evalreport.core.errors import EvalReportError, ModelError
from evalreport.training.estimators.trust import NEEDS_PERMISSION
from evalreport.training.fitted.trusted_types import is_trusted_type


def load_model(path: Path, *, allow_code: bool) -> Any:
    """The object in a skops, pickle or joblib file."""
    is_skops = path.suffix.lower() == ".skops"
    if not path.is_file():
        raise ModelError(f"{path} is not a file.")
    if not (is_skops or allow_code):
        raise ModelError(
            f"{path.name} is not a .skops file, and loading a pickle or joblib file runs code. "
            f"Save the model with skops.io.dump. {NEEDS_PERMISSION}"
        )
    try:
        return _load_skops(path, allow_code) if is_skops else _load_pickle(path)
    except EvalReportError:
        raise
    except Exception as error:
        kind = "skops" if is_skops else "pickle or joblib"
        raise ModelError(f"cannot load {path.name} as a {kind} file: {type(error).__name__}: {error}") from error


def _load_pickle(path: Path) -> Any:
    import joblib

    return joblib.load(path)


def _load_skops(path: Path, allow_code: bool) -> Any:
    try:
        import skops.io
    except ImportError:
        raise ModelError("reading a .skops file needs the skops package. Install evalreport's skops extra.") from None

    types = skops.io.get_untrusted_types(file=path)
    if not allow_code and (foreign := [name for name in types if not is_trusted_type(name)]):
        raise ModelError(f"{path.name} holds {', '.join(foreign[:5])}, which could run code. {NEEDS_PERMISSION}")
    return skops.io.load(path, trusted=types)
