"""A stored model's probabilities, scores or logits: their checks, and the score that the report takes from them."""

from dataclasses import dataclass

import numpy as np

from evalreport.columns.kinds.inference import Columns
from evalreport.core.rows import Floats, Mask
from evalreport.sources.table import Table

ROUNDING = 1e-4  # how far outside 0 to 1 a probability may lie. fastText adds 1e-5 to each.
SUM_TOLERANCE = 0.02


def complement(probability: Floats) -> Floats:
    """1 - p, rounded so that 1 - 0.7 ties with 0.3."""
    return np.round(1 - probability, 15)


def are_shares(values: Floats) -> bool:
    """Whether some numbers lie from 0 to 1, but for rounding."""
    return bool(values.min() >= -ROUNDING and values.max() <= 1 + ROUNDING)


def wrong_sums(scores: Floats) -> Mask:
    """The rows whose probabilities, given class by class, miss 1 by more than their rounding explains."""
    errors = np.abs(scores.sum(axis=0) - 1)
    if errors.max() <= SUM_TOLERANCE:
        return np.zeros(len(errors), np.bool_)
    digits = next((digits for digits in range(1, 5) if np.allclose(scores, scores.round(digits), 0, 1e-7)), 9)
    return np.asarray(errors > max(SUM_TOLERANCE, min(0.5, len(scores) / 2 / 10**digits) + 1e-9))


def softmax(logits: Floats) -> Floats:
    """Probabilities from logits, both given class by class."""
    powers = np.exp(logits - logits.max(axis=0))
    return np.asarray(powers / powers.sum(axis=0))


def require(table: Table, name: str, gaps: Mask, optional: Mask | None, what: str = "prediction") -> None:
    """Refuse gaps in the rows that are scored."""
    if (gaps := _scored(gaps, optional)).any():
        others = f" and {gaps.sum() - 1:,} more" if gaps.sum() > 1 else ""
        raise table.error(
            int(gaps.argmax()), name, f"has no {what} in this row{others}. Fill it in, or remove the row."
        )


def _scored(rows: Mask, optional: Mask | None) -> Mask:
    return rows if optional is None else rows & ~optional


@dataclass(frozen=True)
class StoredNumbers:
    """Reads the numbers under one key of one model."""

    columns: Columns
    key: str
    optional: Mask | None  # rows that are never scored, and so need no prediction

    def checked(self, name: str, values: Floats) -> Floats:
        """One class's numbers from a column, without gaps and within their range. They are changed in place."""
        if (gaps := np.isnan(values)).any():
            require(self.columns.table, name, gaps, self.optional)
            values[gaps] = 0
        if self.key == "logits":  # an infinite one is a probability of 0 or 1
            return np.clip(values, -1e300, 1e300, out=values)
        is_probability = self.key != "score"
        low, high = (-ROUNDING, 1 + ROUNDING) if is_probability else (-1e300, 1e300)
        if values.min() < low or values.max() > high:
            row = int(((values < low) | (values > high)).argmax())
            why = "is not finite. Cap the scores."
            if is_probability:
                why = "is not a probability from 0 to 1. For per cents or other numbers that only rank, use score."
                why += " For logits, use logits." * bool(values.min() < low)
            raise self.columns.table.error(row, name, f"holds {values[row]:.10g}, which {why}")
        return np.clip(values, 0, 1, out=values) if is_probability else values

    def score(self, scores: Floats, by_class: dict[int, str], positive: int | None) -> Floats:
        """The model's score, from the checked numbers of each class in `by_class`. Of two, one may have none."""
        if len(by_class) == 1:
            only = scores[0] if positive in by_class else -scores[0]
            if self.key == "logits":  # the sigmoid
                return np.array(softmax(np.stack([np.zeros_like(only), only]))[1])
            return np.asarray(only if self.key == "score" or positive in by_class else complement(scores[0]))
        if self.key == "logits":
            scores = softmax(scores)
        elif self.key == "probability" and (wrong := _scored(wrong_sums(scores), self.optional)).any():
            row, names = int(wrong.argmax()), list(dict.fromkeys(by_class.values()))
            subject = "and those of the other classes" if len(names) > 1 else "holds probabilities that"
            remedy = "If a class has no rows, list all in dataset.classes. For numbers that only rank, use score."
            message = f"{subject} add up to {scores[:, row].sum():.4g}, not 1. {remedy}"
            raise self.columns.table.error(row, names[0], message)
        if positive is None:
            return scores.T
        if self.key != "score":
            return np.array(scores[positive])
        self.columns.note(by_class[positive], "ranks the rows after the other class's score is taken from it.")
        return np.asarray(scores[positive] - scores[1 - positive])
