"""How the test rows of a split's folds line up as one sample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalreport.core.rows import Codes, Output, Rows
from evalreport.training.splitting.folds import Split


class Layout:
    """The scored rows in the dataset's order, repeat after repeat."""

    def __init__(self, split: Split, everything: Rows) -> None:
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
        arrays: dict[str, Any] = {name: self._join([it.arrays[name] for it in outputs]) for name in outputs[0].arrays}
        return replace(outputs[0], **arrays)

    def _join(self, parts: list[NDArray[Any]]) -> NDArray[Any]:
        whole = np.empty((len(self.sample.strata), *parts[0].shape[1:]), parts[0].dtype)
        for places, part in zip(self._places, parts, strict=True):
            whole[places] = part
        return whole

    def repeated(self, output: Output) -> Output:
        """An output for each scored row, once for each repeat."""
        repeats = self.sample.repeats
        return output if repeats == 1 else output.take(np.tile(np.arange(self.sample.size), repeats))


def _renumbered(sample: Rows) -> Rows:
    """Groups numbered without holes."""
    return sample if sample.group is None else replace(sample, group=np.unique(sample.group, return_inverse=True)[1])
