"""What a skops file may hold without `--allow-code`."""

from importlib import import_module

from evalreport.training.estimators.trust import is_trusted_module

# Found within the libraries' own fitted models. skops checks the function inside a partial separately.
_PLAIN_TYPES = (
    "collections.OrderedDict",
    "collections.defaultdict",
    "functools.partial",
    "numpy.dtype",
    "sklearn.utils.validation.check_array",
)
_PURE_FUNCTIONS = ("sklearn.feature_selection.", "sklearn.metrics.")


def is_trusted_type(path: str) -> bool:
    """Whether a skops file may hold the class or function at an import path."""
    module_name, _, name = path.rpartition(".")
    if path in _PLAIN_TYPES:
        return True
    if not is_trusted_module(module_name):
        return False
    found = getattr(import_module(module_name), name, None)
    home = getattr(found, "__module__", None) or ""  # a library's modules also hold what they imported from others
    return is_trusted_module(home) and (isinstance(found, type) or home.startswith(_PURE_FUNCTIONS))
