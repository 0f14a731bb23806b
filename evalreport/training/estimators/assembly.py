"""A tree of specs as one scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline

from evalreport.config import Config
from evalreport.protocols.task import Task
from evalreport.training.estimators.building import build
from evalreport.training.estimators.inspection import is_a, is_sampler
from evalreport.training.estimators.parameters import as_argument
from evalreport.training.estimators.problems import find_class
from evalreport.training.estimators.spec import LAST_STEP, EstimatorSpec
from evalreport.training.estimators.trust import parameter_names
from evalreport.training.splitting.inner import PART_FOLDS


@dataclass(frozen=True)
class Assembler:
    """For the specs of one model."""

    config: Config
    task: Task
    is_preprocessed: bool

    def estimator(self, spec: EstimatorSpec) -> Any:
        """The estimator after its steps and, if it is calibrated, inside the calibration, whose folds refit both."""
        kind = self._kind(spec)
        arguments = {name: self.argument(spec, name, value) for name, value in self.params(spec).items()}
        estimator = build(kind, arguments, self.config.seed)
        if (
            isinstance(spec.type, str)
            and is_a(estimator, "StackingClassifier")
            and isinstance(estimator.cv, int | None)
        ):
            estimator.cv = self._folds(estimator.cv)
        if spec.steps:
            steps = [(name, self.estimator(step)) for name, step in spec.steps.items()]
            estimator = _pipeline_type(steps)([*steps, (LAST_STEP, estimator)])
        if spec.calibrate:
            estimator = CalibratedClassifierCV(estimator, method=spec.calibrate, cv=self._folds(), ensemble=False)
        return estimator

    def params(self, spec: EstimatorSpec) -> dict[str, Any]:
        """The config's parameters, over those that come with a short name."""
        entry = self.task.models.get(spec.type) if isinstance(spec.type, str) else None
        if entry is None:
            return spec.params
        defaults, given = entry.defaults, spec.params | spec.search
        if self.is_preprocessed and all(each.keys().isdisjoint(given) for each in entry.safeguards):
            known = {*parameter_names(self._kind(spec))[0]}
            defaults = defaults | next((each for each in entry.safeguards if each.keys() <= known), {})
        return {key: value for key, value in defaults.items() if key not in spec.search} | spec.params

    def argument(self, spec: EstimatorSpec, name: str, value: Any) -> Any:
        """A parameter's value, with the estimators in it built."""
        kind = self._kind(spec)
        return as_argument(kind if isinstance(kind, type) else type(kind), name, self._built(value))

    def _folds(self, count: int | None = None) -> StratifiedKFold:
        """Shuffled: on sorted tables, scikit-learn's default cost calibration two thirds of its gain."""
        return StratifiedKFold(count or PART_FOLDS, shuffle=True, random_state=self.config.seed)

    def _built(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self._built, value))
        return self.estimator(value) if isinstance(value, EstimatorSpec) else value

    def _kind(self, spec: EstimatorSpec) -> Any:
        if not isinstance(spec.type, str):
            return spec.type
        return find_class(spec, type(self.task), allow_code=self.config.origin.allow_code)


def _pipeline_type(steps: list[tuple[str, Any]]) -> Any:
    """imbalanced-learn's pipeline resamples when it fits, and never when it predicts."""
    if not any(is_sampler(step) for _, step in steps):
        return Pipeline
    from imblearn.pipeline import Pipeline as ResamplingPipeline

    return ResamplingPipeline
