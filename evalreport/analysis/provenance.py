"""What it takes to make a report again."""

import hashlib
import platform
import sys

from evalreport import __version__
from evalreport.config import Config
from evalreport.config.record import as_yaml, recorded_values
from evalreport.results import Provenance

# Libraries that can change a number, by the name that they are imported under.
_LIBRARIES = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"} | {
    name: name for name in ("scipy", "pandas", "xgboost", "lightgbm", "catboost")
}
_PRESENTATION = ("name", "title", "description", "sections", "template", "examples", "gates")


def provenance(config: Config) -> Provenance:
    """The config's fingerprint leaves out the keys that cannot change a number."""
    values = recorded_values(config)
    substance = {key: value for key, value in values.items() if key not in _PRESENTATION}
    versions = {
        "evalreport": __version__,
        "Python": platform.python_version(),
        "numpy": sys.modules["numpy"].__version__,
    }
    if not all(model.is_stored for model in config.models.values()):
        versions |= {name: sys.modules[key].__version__ for key, name in _LIBRARIES.items() if key in sys.modules}
    return Provenance(
        config=as_yaml(values),
        config_fingerprint=hashlib.sha256(as_yaml(substance, sort_keys=True).encode()).hexdigest()[:16],
        seed=config.seed,
        versions=versions,
    )
