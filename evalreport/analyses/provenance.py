"""What it takes to make a report again, and to know its rows again."""

import hashlib
import platform

import numpy as np

from evalreport import __version__
from evalreport.analyses.context import Context
from evalreport.config import Config
from evalreport.config.record import as_yaml, recorded_values, unrecorded
from evalreport.core.versions import ESTIMATOR_LIBRARIES, loaded_versions
from evalreport.results.inputs import Provenance
from evalreport.results.tracking import RowsDigest

_PRESENTATION = ("name", "title", "description", "sections", "template", "examples", "gates", "ignore")


def provenance(config: Config) -> Provenance:
    """The config's fingerprint leaves out the keys that cannot change a number."""
    values = recorded_values(config)
    substance = {key: value for key, value in values.items() if key not in _PRESENTATION}
    versions = {
        "evalreport": __version__,
        "Python": platform.python_version(),
        "numpy": np.__version__,
    }
    if not all(model.is_stored for model in config.models.values()):
        versions |= loaded_versions([*ESTIMATOR_LIBRARIES, "scipy", "pandas"])
    return Provenance(
        config=as_yaml(values),
        config_fingerprint=hashlib.sha256(as_yaml(substance, sort_keys=True).encode()).hexdigest()[:16],
        seed=config.seed,
        versions=versions,
        lacks=unrecorded(config),
    )


def rows_digest(context: Context, support: list[int]) -> RowsDigest:
    """Of the evaluated rows, whatever the models said about them."""
    sample, keys = context.predictions.sample, context.dataset.row_keys
    truth = context.task.canonical_truth(sample)[: sample.size]
    labels, identifiers = hashlib.sha256(np.ascontiguousarray(truth).data), None
    if sample.weight is not None:
        labels.update(np.ascontiguousarray(sample.weight[: sample.size]).data)
    if keys is not None:
        pairs = np.sort(context.evaluated(keys)[: sample.size].astype(np.int64) * 2**16 + truth)
        identifiers = hashlib.sha256(pairs.data).hexdigest()[:16]
    return RowsDigest(RowsDigest.of_counts(support), labels.hexdigest()[:16], identifiers)
