"""Rows to cross-fit on: bounded in number, and the same however the data is ordered."""

from dataclasses import replace

import numpy as np

from evalreport.core.rows import Codes, Floats
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored

MOST_ROWS = 50_000  # half of them are shared evenly among the classes
MOST_SCORES = 2_000_000  # rows × classes


def order_free_sample(scored: ClassScored) -> ClassScored:
    """Each row once, in an order that follows from what the rows hold. Of many, a systematic sample of each class."""
    sample, most = scored.sample, min(MOST_ROWS, MOST_SCORES // scored.n_classes)
    rows = scored.stratum_rows / sample.repeats
    quotas = np.minimum(rows, np.ceil(most / 2 * (rows / scored.size + 1 / scored.n_classes)))
    if scored.size <= most:
        quotas = rows
    elif scored.is_binary and not scored.design.clusterings and sample.weight is None:
        return _quantile_sample(scored, quotas.astype(int))
    order = _content_order(sample, scored.score, scored.size)
    order = order[sample.truth[order].argsort(kind="stable")]
    places = [rows[:label].sum() + _midpoints(rows[label], quota) for label, quota in enumerate(quotas)]
    index = order[np.concatenate(places).astype(int)]
    some = replace(sample.take(index), repeats=1)
    some = some.reweighted(scored.stratum_weight) if len(index) < scored.size else some
    return ClassScored(some, ClassOutput(None, scored.score[index], True))


def _quantile_sample(scored: ClassScored, quotas: Codes) -> ClassScored:
    """The same from the ranking, which spares a second sort of the rows."""
    r, positive = scored.ranking, scored.sample.positive
    sides = (r.fp, r.tp) if positive else (r.tp, r.fp)
    cells = [side.searchsorted(_midpoints(side[-1], quota)) - 1 for side, quota in zip(sides, quotas, strict=True)]
    truth = np.arange(2).repeat(quotas)
    sample = ClassSample(truth, 2, positive, weight=(scored.stratum_weight / np.maximum(quotas, 1))[truth])
    return ClassScored(sample, ClassOutput(None, r.score[np.concatenate(cells)], True))


def _midpoints(total: float, count: float) -> Floats:
    return (np.arange(count) + 0.5) * total / max(count, 1)


def _content_order(sample: ClassSample, score: Floats, size: int) -> Codes:
    """The first `size` rows by their highest score, then by all else that tells them apart."""
    score = score[:size]
    first = score if score.ndim == 1 else score.max(axis=1)
    order = first.argsort()
    if np.diff(first[order]).all():
        return order
    others = [each[:size] for each in (sample.period, sample.group, sample.weight) if each is not None]
    if score.ndim == 2:  # a hash of the row: whole numbers add up exactly, wherever the row stands
        bits = np.ascontiguousarray(score, dtype=float).view(np.uint64)
        others.append(
            (bits ^ bits >> 32) @ np.random.default_rng(0).integers(2**64, size=bits.shape[1], dtype=np.uint64)
        )
    return np.lexsort([*others, first])
