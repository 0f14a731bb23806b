"""A short digest of the values that a run used. Neither the file's format nor its column order changes it."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from evalreport.data.distinct import Distinct, code_type


def fingerprint(parts: Iterable[Any]) -> str:
    """The digest of some arrays, columns of text and lists of names. None stands for a part that is absent."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Distinct):
            digest.update(repr(part.names).encode(errors="replace"))
            part = part.codes.astype(code_type(len(part.texts)), copy=False)
        if isinstance(part, np.ndarray):
            digest.update(repr(part.shape).encode())
            digest.update(part.ravel(order="K").view(np.uint8).data)
        else:
            digest.update(repr(part).encode(errors="replace"))
    return digest.hexdigest()[:16]
