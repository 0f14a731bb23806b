"""The libraries whose version can change a number."""

import sys
from collections.abc import Iterable

ESTIMATOR_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "catboost", "imblearn")
_PACKAGES = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def loaded_versions(modules: Iterable[str]) -> dict[str, str]:
    """Of those of some libraries that this process has imported, by the name that they are installed under."""
    return {_PACKAGES.get(name, name): sys.modules[name].__version__ for name in modules if name in sys.modules}
