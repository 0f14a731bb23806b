"""A short digest of the values that a run used. Neither the file's format nor its column order changes it."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalreport.columns.kinds.distinct import Distinct, code_type
from evalreport.core.spelling import label_key


def fingerprint(classes: Sequence[str], *columns: NDArray[Any] | Distinct | None) -> str:
    """The digest of the classes and some columns. None stands for a role that no column has."""
    digest = hashlib.sha256(repr([label_key(name) for name in classes]).encode())
    for column in columns:
        if isinstance(column, Distinct):
            digest.update(repr(column.names).encode())
            column = column.codes.astype(code_type(len(column.texts)), copy=False)
        digest.update(repr(None if column is None else column.shape).encode())
        if column is not None:
            digest.update(column.ravel(order="K").view(np.uint8).data)
    return digest.hexdigest()[:16]
