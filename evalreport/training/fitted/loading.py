"""Fitted models from files."""

import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from evalreport.core.errors import EvalReportError, ModelError
from evalreport.training.estimators.trust import NEEDS_PERMISSION
from evalreport.training.fitted.safety.native_models import check_native_models
from evalreport.training.fitted.safety.schema import SCHEMA, DamageError, nodes_in, without_distributions
from evalreport.training.fitted.safety.structures import check_structures
from evalreport.training.fitted.safety.trusted_types import foreign_types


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
    except DamageError as error:
        raise ModelError(f"{path.name} is damaged: {error}. Copy or save it again.") from None
    except Exception as error:
        kind = "skops" if is_skops else "pickle or joblib"
        reason = f"{type(error).__name__}: {error}".partition("Stack trace")[0].strip().rstrip(".")
        raise ModelError(f"cannot load {path.name} as a {kind} file: {reason}.") from error


def _load_pickle(path: Path) -> Any:
    import joblib

    return joblib.load(path)


def _load_skops(path: Path, allow_code: bool) -> Any:
    import skops.io

    content = path.read_bytes()  # once, so that what is loaded is what was checked
    doubted = skops.io.get_untrusted_types(data=content or b" ")
    if not allow_code and any(name.startswith("scipy.stats.") for name in doubted):
        doubted = skops.io.get_untrusted_types(data=(content := without_distributions(content)))
    with ZipFile(io.BytesIO(content)) as archive:
        nodes = list(nodes_in(json.loads(archive.read(SCHEMA))))
        if not allow_code and (foreign := foreign_types(nodes, doubted)):
            raise ModelError(f"{path.name} holds {', '.join(foreign[:5])}, which could run code. {NEEDS_PERMISSION}")
        check_native_models(nodes, archive)
    model = skops.io.loads(content, trusted=doubted)
    check_structures(model)
    return model
