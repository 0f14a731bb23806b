"""How the test rows of a split's folds line up as one `Sample`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalreport.models.splits import Split
from evalreport.predictions import Codes, Output, Sample


class Layout:
    """The scored rows in the dataset's order, repeat after repeat."""

    def __init__(self, split: Split, everything: Sample) -> None:
        self.split = split
        self.sample = self.distinct_sample = everything  # the latter holds each scored row once
        self.rows: Codes | None = None
        self.distinct: Codes | None = None
        if not split.folds:
            return
        tested = np.concatenate([fold.test for fold in split.folds])
        number = np.repeat(np.arange(len(split.folds)), [len(fold.test) for fold in split.folds])
        order = np.lexsort([tested, number // split.info.folds])
        self._places = np.split(order.argsort(), np.flatnonzero(np.diff(number)) + 1)  # of each fold's rows
        self.rows = tested[order]
        self.distinct = self.rows[: len(self.rows) // split.info.repeats]
        self.distinct_sample = _renumbered(everything.take(self.distinct))
        fold = number[order] if split.info.kind == "cross_validation" else None
        self.sample = replace(_renumbered(everything.take(self.rows)), fold=fold, repeats=split.info.repeats)

    def join(self, outputs: Sequence[Output]) -> Output:
        """One output from those for each fold's test rows."""
        if len(outputs) == 1:  # its rows are in order already, and a constant answer stays a view
            return outputs[0]
        predicted = self._join([each.predicted for each in outputs])
        return replace(outputs[0], predicted=predicted, score=self._join([each.score for each in outputs]))

    def _join(self, parts: list[NDArray[Any] | None]) -> NDArray[Any] | None:
        if parts[0] is None:
            return None
        whole = np.empty((len(self.sample.truth), *parts[0].shape[1:]), parts[0].dtype)
        for places, part in zip(self._places, parts, strict=True):
            whole[places] = part
        return whole

    def repeated(self, output: Output) -> Output:
        """An output for each scored row, once for each repeat."""
        repeats = self.sample.repeats
        return output if repeats == 1 else output.take(np.tile(np.arange(self.sample.size), repeats))


def _renumbered(sample: Sample) -> Sample:
    """Groups numbered without holes."""
    return sample if sample.group is None else replace(sample, group=np.unique(sample.group, return_inverse=True)[1])
