"""Whether probabilities mean what they say: of the positive class or, above two classes, of the most likely one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from evalreport.core.rows import Codes, Floats, rows_by_code
from evalreport.stats.influence import Cells, Expansion, Undefined
from evalreport.stats.intervals import Spread
from evalreport.tallies.confusion.formulas import PRECISION
from evalreport.tallies.probability.logistic import expit, logit
from evalreport.tallies.probability.losses import EPSILON
from evalreport.tallies.ranking.formulas import Slopes, expand_ranking, ranking_cells
from evalreport.tallies.ranking.ranking import Ranking
from evalreport.tallies.sample import ClassOutput, ClassSample
from evalreport.tallies.scored import ClassScored

BIN_EDGES = np.arange(11) / 10


def probability_bins(r: Ranking) -> list[Ranking]:
    """The cells in each tenth of the scale, lowest first. A bin holds its upper edge."""
    ends = [r.size, *r.flagged_by(np.nextafter(BIN_EDGES[1:-1], 1)), 0]
    return [r.cells(start, stop) for stop, start in pairwise(ends)]


def expected_positives(r: Ranking) -> float:
    """The weight of positives that the probabilities promise."""
    return float(r.total(lambda part: (part.positive + part.negative) @ part.typical))


def observed_rates(scored: ClassScored) -> Iterator[tuple[int, int, Spread]]:
    """Each bin that holds rows: its place, its number of rows, and the share of them that are positive."""
    sample, bins = scored.sample, probability_bins(scored.ranking)
    if sample.weight is None and not scored.design.clusterings:  # the ranking's counts say it all
        for place, part in enumerate(bins):
            if part.span:
                rate = (part.tp[-1] - part.tp[0]) / part.span
                yield place, round(part.span / sample.repeats), Spread(rate, sample.repeats / part.span, 0.0, 1.0)
        return
    for place, rows in enumerate(rows_by_code(np.searchsorted(BIN_EDGES[1:-1], scored.score))):
        if len(rows):
            yield place, len(rows) // sample.repeats or 1, positive_share(sample.take(rows))


def positive_share(sample: ClassSample) -> Spread:
    """The share of some rows that are positive: the precision of flagging them all."""
    if sample.weight is None and sample.group is None and sample.period is None:
        return Spread(np.mean(sample.truth == sample.positive), sample.repeats / len(sample.truth), 0.0, 1.0)
    flagged = ClassScored(sample, ClassOutput(np.full(len(sample.truth), sample.positive)))
    expansion = PRECISION.expand(flagged, "positive", flagged.design.pad)
    return Spread.of(PRECISION.value(flagged, "positive"), expansion, flagged, 0.0, 1.0)


def _gaps(r: Ranking) -> Floats:
    return np.array([part.tp[-1] - part.tp[0] - expected_positives(part) for part in probability_bins(r)])


def _ece(r: Ranking) -> float:
    return float(np.abs(_gaps(r)).sum() / r.weight)


def _bin_of_cells(r: Ranking) -> Codes:
    return np.searchsorted(BIN_EDGES[1:-1], r.score)


def _ece_slopes(r: Ranking) -> Slopes:
    gaps = _gaps(r)
    sign, ece = np.where(gaps < 0, -1, 1)[_bin_of_cells(r)], np.abs(gaps).sum() / r.weight
    return (sign * (1 - r.typical) - ece) / r.weight, (-sign * r.typical - ece) / r.weight


class CalibrationError:
    """The expected calibration error."""

    def value(self, scored: ClassScored, average: str | None) -> float:
        """The exact value."""
        return scored.cached(self, lambda: _ece(scored.top_label.ranking))

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """Even perfect probabilities leave a gap in each bin, so the interval reaches down by that noise."""
        r = scored.top_label.coarse
        squares = np.diff(r.tp_square) * (1 - r.typical) ** 2 + np.diff(r.fp_square) * r.typical**2
        noise = np.sqrt(np.bincount(_bin_of_cells(r), squares, len(BIN_EDGES) - 1))
        promised = np.sqrt(
            np.bincount(_bin_of_cells(r), np.diff(r.tp_square + r.fp_square) * r.typical * (1 - r.typical), len(noise))
        )
        bias = np.sqrt(2 / np.pi) * np.maximum(noise, promised).sum() / r.weight
        expansion = expand_ranking(scored.top_label, pad, _ece, _ece_slopes)
        return _by_true_class(replace(expansion, bias=bias, centre=min(expansion.centre + bias, 0.5)), scored)


def _by_true_class(expansion: Expansion, scored: ClassScored) -> Expansion:
    """Above two classes the cells hold right and wrong answers, which say nothing of the true class."""
    if scored.is_binary:
        return expansion
    return replace(expansion, cells=Cells.of_rows(scored.sample), slope=expansion.row_slopes())


@dataclass(frozen=True)
class Recalibration:
    """A logistic regression of the outcome on the log-odds: its slope, or its intercept with the slope held at 1.

    Probabilities of exactly 0 or 1 have infinite log-odds, and are left out.
    """

    fits_slope: bool

    def value(self, scored: ClassScored, average: str | None) -> float:
        """The exact value."""
        return float(self._line(scored.top_label)[int(self.fits_slope)])

    def _line(self, top: ClassScored) -> Floats:
        """Newton's method on the coarse ranking comes so close that the full one takes a step or two."""

        def fit() -> Floats:
            self._check(full := _uncertain(top.ranking))
            return self._fit(full, self._fit(_uncertain(top.coarse), np.array([0.0, 1 - self.fits_slope])))

        return top.cached(self, fit)

    def expand(self, scored: ClassScored, average: str | None, pad: float) -> Expansion:
        """The sandwich estimate."""
        value, top = self.value(scored, average), scored.top_label
        r, line = top.ranking_to_expand(pad), self._line(top)
        odds = logit(np.clip(r.typical, 1e-300, 1 - EPSILON))
        fitted = _fitted(odds, line)
        _, _, _, *curvature = _fit_sums(_uncertain(r), line)
        pull = self._inverse(*curvature)[int(self.fits_slope)] @ np.stack([np.ones_like(odds), odds])
        pull *= (r.typical > 0) & (r.typical < 1)
        expansion = Expansion(ranking_cells(top, r), np.concatenate([pull * (1 - fitted), -pull * fitted]), value)
        # Few mistakes leave small residuals. The variance that the fitted line itself implies is then the safer one.
        implied = (pull**2 * fitted * (1 - fitted)) @ np.diff(r.tp_square + r.fp_square) * (1 + 1 / top.rarest)
        padding = max(0.0, implied - expansion.variance) if pad else 0.0
        return _by_true_class(replace(expansion, padding=padding), scored)

    def _check(self, r: Ranking) -> None:
        if not r.size:
            raise Undefined("Every probability is 0 or 1.")
        if r.tp[0] == r.tp[-1] or r.fp[0] == r.fp[-1]:
            raise Undefined("The outcome is the same in every row whose probability is not 0 or 1.")
        if not self.fits_slope:
            return
        if r.size == 1:
            raise Undefined("Every row has the same probability.")
        first, last = ([side.searchsorted(side[0], "right"), side.searchsorted(side[-1])] for side in (r.tp, r.fp))
        if first[1] <= last[0] or last[1] <= first[0]:
            raise Undefined("The probabilities separate the outcomes completely, so the best slope is infinite.")

    def _inverse(self, weight: float, first: float, second: float) -> Floats:
        if self.fits_slope:
            return np.linalg.pinv(np.array([[weight, first], [first, second]]), hermitian=True)
        return np.array([[1 / max(weight, 1e-300), 0], [0, 0]])

    def _fit(self, r: Ranking, line: Floats) -> Floats:
        best, step = np.inf, np.zeros(2)
        for _ in range(200):
            loss, *gradient, weight, first, second = r.total(lambda part: _fit_sums(part, line))  # noqa: B023
            if loss > best * (1 + 1e-12):  # overshot: go half way back
                step = step / 2
                line = line - step
                continue
            best, step = loss, self._inverse(weight, first, second) @ gradient
            step = step / max(1.0, np.abs(step).max() / (5 + np.abs(line).max()))
            line = line + step
            if np.abs(step).max() < 1e-5:  # the error left is about the square of this
                return np.asarray(line)
        raise Undefined("The recalibration fit did not converge.")


def _uncertain(r: Ranking) -> Ranking:
    """The cells whose probability is neither 0 nor 1."""
    return r.cells(int(r.typical[0] >= 1), r.size - int(r.typical[-1] <= 0))


def _fitted(odds: Floats, line: Floats) -> Floats:
    return expit(line[0] + line[1] * odds)


def _fit_sums(r: Ranking, line: Floats) -> Floats:
    """The loss, its gradient and its curvature."""
    odds = logit(r.typical)
    fitted, weight = _fitted(odds, line), r.positive + r.negative
    loss = r.negative @ (line[0] + line[1] * odds) - weight @ np.log(fitted)
    promised = weight * fitted
    residual, spread = r.positive - promised, promised * (1 - fitted)
    return np.array([loss, residual.sum(), residual @ odds, spread.sum(), spread @ odds, (spread * odds) @ odds])
