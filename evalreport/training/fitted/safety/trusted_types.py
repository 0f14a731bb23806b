"""What a skops file may hold without `--allow-code`.

A name is trusted only for one way of building it. Some of skops' loaders call what they are given, and a class that is
harmless as a record of attributes may open a file when it is called.
"""

import re
import sys
from collections.abc import Collection
from importlib import import_module

from evalreport.training.estimators.trust import is_trusted_module, library_of
from evalreport.training.fitted.safety.operators import FUNCTIONS, is_trusted_operator
from evalreport.training.fitted.safety.schema import SchemaNode, check_aliases, path_of

_REFERENCES = ("FunctionNode", "TypeNode")
# Found within the libraries' own fitted models, by loader. The function inside a partial is a node of its own.
_PLAIN = {
    "DTypeNode": r"numpy\.dtype",
    "DefaultDictNode": r"collections\.defaultdict",
    "DictNode": r"builtins\.dict|collections\.OrderedDict|sklearn\.utils\._bunch\.Bunch",
    "LossNode": r"sklearn\.(_loss\._loss|linear_model\._sgd_fast)\.\w+",
    "ObjectNode": r"scipy\.interpolate\._bsplines\.BSpline|(xgboost\.core|lightgbm\.basic)\.Booster",
    "PartialNode": r"functools\.partial",
    "SparseMatrixNode": r"scipy\.sparse\._(csr|csc|coo)\.\w+",
    "TreeNode": r"sklearn\.tree\._tree\.Tree",
    "TypeNode": r"builtins\.(object|dict|NoneType)|collections\.OrderedDict|numpy\.(number|integer|floating)",
}
_FUNCTIONS = (
    *FUNCTIONS,
    "numpy.mean",  # feature agglomeration
    "scipy._lib.array_api_compat.numpy._aliases.asarray",  # splines
    "sklearn.utils.validation.check_array",  # histogram gradient boosting with categories
)
_PURE_FUNCTIONS = ("sklearn.feature_selection.", "sklearn.metrics.")
_CHECKED_EXTENSIONS = re.compile(
    r"sklearn\.(neighbors\._kd_tree\.KDTree|neighbors\._ball_tree\.BallTree|metrics\._dist_metrics\.(?!PyFunc)\w+Distance(32|64)?)"
)


def foreign_types(nodes: list[SchemaNode], doubted: Collection[str]) -> list[str]:
    """Those of the names that skops doubts that we do not trust either."""
    foreign = set(doubted) - set(map(path_of, nodes))  # such as bound methods
    foreign |= {path_of(node) for node in nodes if path_of(node) in doubted and not _is_trusted(node)}
    if any(node["__loader__"] == "OperatorFuncNode" for node in nodes):
        check_aliases(nodes)
    return sorted(foreign)


def _is_trusted(node: SchemaNode) -> bool:
    path, loader = path_of(node), node["__loader__"]
    if loader == "OperatorFuncNode":
        return is_trusted_operator(node)
    if re.fullmatch(_PLAIN.get(loader, ""), path) or (loader in _REFERENCES and path in _FUNCTIONS):
        return True
    if not is_trusted_module(node["__module__"]):
        return False
    found = getattr(import_module(node["__module__"]), node["__class__"])
    home = getattr(found, "__module__", None) or ""  # a library's modules also hold what they imported from others
    if not is_trusted_module(home):
        return False
    if not isinstance(found, type):
        return loader in _REFERENCES and home.startswith(_PURE_FUNCTIONS)
    if loader == "TupleNode":
        return issubclass(found, tuple)
    if not (sys.modules[home].__file__ or "").endswith(".py"):
        return loader == "ObjectNode" and bool(_CHECKED_EXTENSIONS.fullmatch(path))
    # The boosting libraries' other classes hold pointers into native code.
    return loader == "ObjectNode" and (library_of(found) in ("sklearn", "imblearn") or hasattr(found, "fit"))
