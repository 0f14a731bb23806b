"""What `calibrate` would gain, by trying both methods on held-out predictions."""

from typing import Any, get_args

import numpy as np

from evalreport.analyses.calibration import Remedy
from evalreport.analyses.calibration.subsample import order_free_sample
from evalreport.analyses.context import Context
from evalreport.config.values import CalibrationMethod
from evalreport.results.estimates import Estimate
from evalreport.stats.influence import Undefined
from evalreport.stats.measure import exact_value
from evalreport.stats.paired import PairedSide, delta_test
from evalreport.stats.sampling import stratified_ranks
from evalreport.tallies.probability.losses import EPSILON
from evalreport.tallies.probability.recalibration import recalibrated
from evalreport.tallies.sample import ClassOutput
from evalreport.tallies.scored import ClassScored

FOLDS = 5


def is_recalibrated(context: Context, model: str) -> bool:
    """Whether the model is calibrated on these data already: by the config, or by its own estimator."""
    if context.dataset.models[model].calibrate:
        return True
    if (estimator := _trained_estimator(context, model)) is None:
        return False
    from evalreport.training.estimators.inspection import parts_of

    return any(type(part).__name__ == "CalibratedClassifierCV" for part in parts_of(estimator))


def _trained_estimator(context: Context, model: str) -> Any:
    trainer, kind = context.predictions.trainer, context.predictions.models[model].info.kind
    return trainer.models[model].estimator if trainer and kind == "trained" else None


def remedy_for(context: Context, model: str) -> Remedy | None:
    """The better method and its cross-fitted gain. None if the rows cannot be cross-fitted."""
    scored: ClassScored = context.scored[model]
    return scored.cached(remedy_for, lambda: _try_methods(context, model))


def _try_methods(context: Context, model: str) -> Remedy | None:
    raw = order_free_sample(context.scored[model])
    fold = stratified_ranks(raw.sample, np.random.default_rng(context.config.seed)) % FOLDS
    brier, ece = context.task.metric("brier"), context.task.metric("ece")
    given = _calibrator_input(context, model, raw.output)
    sides = {
        method: PairedSide(brier, ClassScored(raw.sample, recalibrated(raw.sample, given, method, fold)))
        for method in get_args(CalibrationMethod)
    }
    try:
        method = "isotonic" if _is_ahead(sides["isotonic"], sides["sigmoid"]) else "sigmoid"
        gain = delta_test(before := PairedSide(brier, raw), sides[method])
    except Undefined:
        return None
    low, high = gain.bounds()
    return Remedy(
        method=method,
        brier=(before.value, sides[method].value),
        ece=(float(exact_value(ece, raw)), float(exact_value(ece, sides[method].scored))),
        gain=Estimate(value=gain.value, low=low, high=high, method=gain.test, n=raw.size),
    )


def _is_ahead(flexible: PairedSide, simple: PairedSide) -> bool:
    """The one-standard-error rule (Breiman and others, 1984)."""
    try:
        lead = delta_test(simple, flexible)
    except Undefined:
        return False
    return bool(lead.value > lead.variance**0.5)


def _calibrator_input(context: Context, model: str, output: ClassOutput) -> ClassOutput:
    """What `calibrate` would fit on. For a trained model, that is what `CalibratedClassifierCV` takes.

    It takes the decision function, here recovered from the probabilities, or else the probabilities as plain scores.
    """
    if (estimator := _trained_estimator(context, model)) is None:
        return output
    assert output.score is not None
    if not hasattr(estimator, "decision_function"):
        return ClassOutput(score=output.score)
    if output.score.ndim == 1:
        return output
    logits = np.log(np.maximum(output.score, EPSILON))
    return ClassOutput(score=logits - logits.mean(axis=1, keepdims=True))
