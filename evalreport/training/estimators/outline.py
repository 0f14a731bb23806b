"""An estimator's stages, as the page shows them."""

from typing import Any

from evalreport.results.inputs import StepInfo
from evalreport.training.estimators.building import BOOSTING_DEFAULTS
from evalreport.training.estimators.inspection import changed_parameters, is_a, members
from evalreport.training.estimators.messages import parameter_texts
from evalreport.training.estimators.trust import library_of

# Wrappers that act on the answers of the estimator within them, and so read as a further stage.
_AFTERWARDS = ("CalibratedClassifierCV", "FixedThresholdClassifier", "TunedThresholdClassifierCV", "FrozenEstimator")
# The seed stands on the page once, and the others may hold a cell.
_UNSHOWN = ("random_state", "ensemble", "fill_value", "missing_values", "unknown_value", "constant")


def outline(estimator: Any, *, with_parameters: bool = True) -> list[StepInfo]:
    """The stages in order, or none for a lone estimator."""
    return _stages(estimator, with_parameters) if members(estimator) else []


def _stages(estimator: Any, with_parameters: bool) -> list[StepInfo]:
    within = {name: _stages(member, with_parameters) for name, member in members(estimator).items()}
    in_turn = [stage for stages in within.values() for stage in stages]
    if is_a(estimator, "Pipeline"):
        return in_turn
    unshown = {*_UNSHOWN, *BOOSTING_DEFAULTS.get(library_of(type(estimator)), ())}
    changed = changed_parameters(estimator) if with_parameters else {}
    if is_a(estimator, "CalibratedClassifierCV"):
        changed["method"] = estimator.method
    parameters = parameter_texts({key: value for key, value in changed.items() if key not in unshown})
    own = StepInfo(title=type(estimator).__name__, parameters=parameters)
    if is_a(estimator, *_AFTERWARDS):
        return [*in_turn, own]
    own.members = within
    return [own]
