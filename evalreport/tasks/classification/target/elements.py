"""Which class each element of a vector belongs to."""

import numpy as np

from evalreport.columns.kinds.vectors.matrix import Vectors
from evalreport.core.labels import Labels
from evalreport.core.rows import Floats, Mask
from evalreport.tasks.classification.target.association import is_overstated
from evalreport.tasks.classification.target.classes import conventional_pair
from evalreport.tasks.classification.target.names import without_prefix
from evalreport.tasks.classification.target.numbers import SUM_TOLERANCE, complement


def implied_order(classes: Labels, width: int) -> list[str] | None:
    """The classes of unnamed elements, where the classes are a conventional pair or the elements' own numbers."""
    if width == len(classes) == 2 and (pair := conventional_pair(classes.names)):
        return list(pair)
    numbers = Labels(map(str, range(width)))
    return numbers.names if all(numbers.find(name) is not None for name in classes.names) else None


def element_labels(vectors: Vectors, classes: Labels, order: list[str] | None) -> list[str] | None:
    """The label of each element, if it is known. `order` is that of the config, for elements that have no name."""
    if vectors.labels is None:
        return order or implied_order(classes, vectors.width)
    labels = without_prefix(vectors.labels, classes)
    if order and not any(map(classes.alike, labels)) and set(labels) <= set(map(str, range(len(order)))):
        return [order[int(label)] for label in labels]
    return labels


def absent_classes(classes: Labels, labels: list[str]) -> list[str]:
    """Those of a model's labels that are no class of the target, if the others are all of its classes."""
    is_complete = set(map(classes.find, labels)) >= set(range(len(classes)))
    return [label for label in labels if is_complete and not classes.alike(label)]


def is_sorted_by_size(scores: Floats, is_first: Mask) -> bool:
    """Whether probabilities fall from the first element to the last in every row, and overstate the first class."""
    if not len(is_first) or not (scores[:-1] >= scores[1:]).all() or np.ptp(scores[0]) < 0.05:
        return False
    return is_overstated(scores[0], is_first)


def by_class(vectors: Vectors, places: list[int], classes: int, is_probability: bool) -> Floats:
    """The numbers class by class, with NaN where they are unknown. `places` are the classes of the elements."""
    scores = np.full((classes, len(vectors.values)), np.nan)
    scores[places] = vectors.values.T
    if is_probability and vectors.labels is not None and (is_absent := np.isnan(scores)).any():
        # A list of the likeliest labels leaves the rest to the others. That settles them if one is left, or nothing is.
        rest, absent = complement(np.nansum(scores, axis=0)).clip(0), is_absent.sum(axis=0)
        share = np.where(absent == 1, rest, np.where(rest <= SUM_TOLERANCE, rest / absent.clip(1), np.nan))
        scores = np.where(is_absent, share, scores)
    return scores
