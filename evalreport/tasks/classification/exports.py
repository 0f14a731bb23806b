"""Classes and answers in the user's own terms, for the files that leave a run."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evalreport.tallies.sample import ClassOutput, ClassSample

NO_CLASS = "(none of the classes)"


def own_labels(classes: Sequence[str], is_text: bool) -> NDArray[Any]:
    """The classes as pandas would have them: whole numbers, booleans or text. `is_text` says that the source does."""
    if not is_text and {name.lower() for name in classes} == {"true", "false"}:
        return np.array([name.lower() == "true" for name in classes])
    if not is_text and all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in classes):
        return np.array([int(name) for name in classes])
    return np.array(classes, dtype=object)


def answer_columns(
    classes: Sequence[str], labels: NDArray[Any], sample: ClassSample, outputs: Sequence[ClassOutput]
) -> list[dict[str, Any]]:
    """For each model, `truth`, `predicted` and its scores.

    Where some model only ranks, all of them get `score`, so that one stored-predictions key reads them all.
    """
    has_strays = any(it.predicted is not None and (it.predicted >= len(classes)).any() for it in outputs)
    names = pa.array([*classes, NO_CLASS] if has_strays else labels)
    some_only_rank = any(it.score is not None and not it.is_probability for it in outputs)
    tables = []
    for output in outputs:
        columns = {"truth": names.take(sample.truth)}
        columns |= {} if output.predicted is None else {"predicted": names.take(np.ascontiguousarray(output.predicted))}
        for key in ["probability"] * output.is_probability + ["score"] * some_only_rank:
            if output.score is not None and output.score.ndim == 1:
                columns[key] = output.score
            elif output.score is not None:
                columns |= {f"{key}_{name}": output.score[:, at] for at, name in enumerate(classes)}
        tables.append(columns)
    return tables
