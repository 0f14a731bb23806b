"""Columns that follow from a stored model: its answers in another form, or whether they were right."""

import numpy as np

from evalreport.columns.kinds.distinct import Distinct
from evalreport.core.rows import Floats
from evalreport.core.spelling import quoted
from evalreport.scaffold.survey import Doubt
from evalreport.tasks.classification.proposal.evidence import Evidence, FoundModel
from evalreport.tasks.classification.proposal.labels import LabelColumn
from evalreport.tasks.classification.target.association import is_cut
from evalreport.tasks.classification.target.numbers import are_shares, softmax

_FIRST_ROWS = 2_000  # that are compared
_FEWEST_ROWS = 10  # in fewer, unrelated columns agree by chance


def _repeats(model: FoundModel, columns: list[str]) -> Doubt:
    return Doubt(columns[0], columns, None, reason=f"follows from the model {quoted(model.name)}")


def repeated_model(evidence: Evidence, name: str, values: Floats) -> Doubt | None:
    """A doubt, if a column is one class's probability in a model, its highest, or its logit, rank or decile."""
    values = values[:_FIRST_ROWS]
    for model in evidence.models:
        if model.scores is None or not (model.is_probability or "logits" in model.keys):
            continue
        scores = model.scores[:, :_FIRST_ROWS] if model.is_probability else softmax(model.scores[:, :_FIRST_ROWS])
        if are_shares(values):
            # Beside a lone probability, a like column is a second version of the model, which may differ little.
            forms = [] if model.is_lone else list(scores)
            forms += [scores.max(axis=0)] if np.ptp(scores.argmax(axis=0)) and "confidence" not in model.keys else []
            is_repeated = any(np.abs(values - form).max() < 0.0051 for form in forms)
        else:
            is_repeated = len(scores) == 2 and _rise_together(values, scores[1])
        if is_repeated:
            return _repeats(model, [name])
    return None


def _rise_together(first: Floats, second: Floats) -> bool:
    """Whether one is a monotone function of the other, but for the ties that rounding makes."""
    if len(first) < _FEWEST_ROWS or min(len(np.unique(first)), len(np.unique(second))) < 3:
        return False
    return any(bool((np.diff(side[np.lexsort((side, second))]) >= 0).all()) for side in (first, -first))


def merge_forms(evidence: Evidence) -> None:
    """Keep one of the models that are the same, as logits beside their probabilities are."""
    kept: list[FoundModel] = []
    for model in sorted(evidence.models, key=lambda it: (not it.is_probability, "logits" not in it.keys)):
        if same := next((other for other in kept if _is_same(other, model)), None):
            evidence.add(_repeats(same, model.columns))
        else:
            kept.append(model)
    evidence.models = [model for model in evidence.models if model in kept]


def _is_same(model: FoundModel, other: FoundModel) -> bool:
    assert model.scores is not None and other.scores is not None
    first, second = model.scores[:, :_FIRST_ROWS], other.scores[:, :_FIRST_ROWS]
    if not model.is_probability:
        return False
    if other.is_probability:  # as a vector and as columns. Two sets of columns are two models, however alike.
        has_vectors = any(each.keys["probability"] in each.columns for each in (model, other))
        return has_vectors and np.allclose(first, second, 0, 0.0051)
    forms = [softmax(second), softmax(second / 2)]  # Spark gives a margin m as [-m, m]
    forms += [second / second.sum(axis=0)] if second.min() >= 0 and second.sum(axis=0).all() else []  # votes
    is_monotone = len(first) == 2 and _rise_together(second[1] - second[0], first[1])
    return is_monotone or any(np.allclose(first, form, 0, 0.011) for form in forms)


def find_marks(evidence: Evidence, labels: list[LabelColumn]) -> None:
    """Note the columns that mark a model's mistakes, as Weka's `error` does. They give the target away."""
    said = {label.name: label.codes for label in labels}
    for model in evidence.models:
        codes = said.get(str(model.keys.get("predicted")))
        if codes is None and model.scores is not None:
            codes = model.scores.argmax(axis=0)
        is_wrong = np.asarray(codes != evidence.truth)
        if len(is_wrong) < _FEWEST_ROWS or not 0 < is_wrong.sum() < len(is_wrong):
            continue
        for name in (name for name in evidence.usable if name not in evidence.taken):
            values = evidence.survey.typed[name].values
            cells = (values.codes if isinstance(values, Distinct) else values)[evidence.rows]
            is_marked = cells == cells[is_wrong.argmax()]
            if (is_marked == is_wrong).all():
                evidence.add(_repeats(model, [name]))


def find_derived(evidence: Evidence) -> None:
    """Note the columns that follow from one that is scored or doubted: its logit, its cut, or its residual."""
    every = {name: it[:_FIRST_ROWS] for name, it in evidence.all_numbers.items() if not np.isnan(it).any()}
    found = [*(model.columns for model in evidence.models), *(doubt.columns for doubt in evidence.doubts)]
    singles = [name for columns in found if len(columns) <= 2 for name in columns if name in every]
    answers = [name for name in singles if len(np.unique(every[name])) > _FEWEST_ROWS]
    truth = evidence.truth[:_FIRST_ROWS]
    for name in (name for name in evidence.usable if name in every and name not in evidence.taken and answers):
        values = every[name]
        is_high = values > values.min()
        is_flag = len(np.unique(values)) == 2 and min(is_high.sum(), (~is_high).sum()) >= _FEWEST_ROWS
        is_residual = len(evidence.classes) == 2 and values.min() < 0 and len(set((values > 0) == (truth == 1))) == 1
        for answer in answers:
            is_its_cut = is_flag and (is_cut(every[answer], is_high) or is_cut(every[answer], ~is_high))
            if is_residual or is_its_cut or _rise_together(values, every[answer]):
                reason = (
                    "has the sign of the class, as a residual does" if is_residual else f"follows from {quoted(answer)}"
                )
                evidence.add(Doubt(name, [name], None, reason=reason))
                break
