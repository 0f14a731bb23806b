"""From a fitted model's config to an estimator that is ready to apply."""

import warnings

from evalreport.config import Config, ModelConfig
from evalreport.dataset.dataset import Dataset
from evalreport.results.inputs import ModelInfo
from evalreport.training.estimators.inspection import title
from evalreport.training.estimators.prepared import PreparedModel, entry_of
from evalreport.training.fitted.columns import columns_of_fitted
from evalreport.training.fitted.inspection import was_fitted_on
from evalreport.training.fitted.loading import load_model

OTHER_VERSION = "It was saved with other versions of its libraries, which may change its answers."


def prepare_fitted(settings: ModelConfig, config: Config, dataset: Dataset) -> PreparedModel:
    """The model in a file, or one that Python gave."""
    estimator, notes = settings.type, []
    if settings.path is not None:
        with warnings.catch_warnings(record=True, action="always") as caught:
            estimator = load_model(config.resolve(settings.path), allow_code=config.origin.allow_code)
        is_stale = any("version" in str(each.message) for each in caught if issubclass(each.category, UserWarning))
        notes = [OTHER_VERSION] * is_stale
    adapter = dataset.task.adapt_fitted(estimator, settings)
    origin = f" from {settings.path.name}" if settings.path else ""
    info = ModelInfo(
        kind="fitted",
        description=f"{title(estimator)}, already fitted{origin}",
        fitted_on_as_many_rows=was_fitted_on(estimator, dataset.sample.size),
        warnings=notes,
    )
    return PreparedModel(estimator, info, columns_of_fitted(estimator, dataset), adapter, entry_of(estimator, dataset))
