"""What a config may load and set without `--allow-code`: nothing that runs code, touches files or opens a socket."""

import inspect
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from evalreport.core.errors import ModelError, did_you_mean
from evalreport.core.versions import ESTIMATOR_LIBRARIES

NEEDS_PERMISSION = "If you trust the config, pass --allow-code (in Python, allow_code=True)."
STEP, PART = "transformer or sampler", "scikit-learn-style estimator"  # roles, beside "classifier" and the like

# Parts of those libraries that hold no models, or whose import or use reaches beyond the process.
_UNTRUSTED_MODULE = re.compile(
    r"test|^__|^_build|^(dask|spark|datasets|externals|callback|tracker|collective|federated|plotting|widget|eval)$"
)
_OUTSIDE_PARAMETER = re.compile(r"(^|_)(files?|dir|path|snapshot|memory|node|host|port|callbacks?|borders)(_|$)")
# CatBoost takes null for yes, and a vectoriser can take each cell for the name of a file to read.
_HARMLESS = {"allow_writing_files": (False,), "input": ("content",)}

# XGBoost and LightGBM pass unknown keywords to their native code, where some name files and machines.
_KEYWORDS = {
    "xgboost": "alpha eta feature_selector lambda normalize_type one_drop rate_drop sample_type skip_drop top_k",
    "lightgbm": """bagging_fraction bagging_freq boost_from_average boosting cat_l2 cat_smooth data_sample_strategy
        deterministic drop_rate extra_trees feature_fraction feature_fraction_bynode force_col_wise force_row_wise
        interaction_constraints is_unbalance lambda_l1 lambda_l2 linear_lambda linear_tree max_bin max_cat_threshold
        max_cat_to_onehot max_delta_step max_drop metric min_data_in_bin min_data_in_leaf min_data_per_group
        min_gain_to_split min_sum_hessian_in_leaf monotone_constraints neg_bagging_fraction other_rate path_smooth
        pos_bagging_fraction scale_pos_weight sigmoid skip_drop top_rate verbose verbosity""",
}


def library_of(kind: type) -> str:
    """The top-level package that defines a class."""
    return kind.__module__.partition(".")[0]


def is_trusted_module(name: str) -> bool:
    """Whether a module is a part of the known libraries that holds models."""
    library, *parts = name.split(".")
    return library in ESTIMATOR_LIBRARIES and not any(_UNTRUSTED_MODULE.search(part) for part in parts)


def import_estimator(path: str, role: str, *, allow_code: bool) -> type:
    """The class at an import path. `role` is `STEP`, `PART` or an estimator type."""
    module_name, _, name = path.rpartition(".")
    untrusted = ModelError(f"{path} is not a {role} of {', '.join(ESTIMATOR_LIBRARIES)}. {NEEDS_PERMISSION}")
    if not (allow_code or is_trusted_module(module_name)):
        raise untrusted
    if not is_trusted_module(module_name) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # the user's own module, found as a custom metric is
    try:
        module = import_module(module_name)
    except Exception as error:
        raise ModelError(f"cannot import {module_name}: {error}. Check the spelling, or install it.") from error
    kind = getattr(module, name, None)
    if not _has_role(kind, role):
        options = [other for other, value in vars(module).items() if _has_role(value, role) and other[0] != "_"]
        methods = "fit and transform" if role == STEP else "fit and predict"
        hint = did_you_mean(name, options) if options else f"Name a class with {methods} methods."
        raise ModelError(f"{module_name} has no {role} named {name}. {hint}")
    assert isinstance(kind, type)
    if not (allow_code or is_trusted_module(kind.__module__)):
        raise untrusted
    return kind


def _has_role(kind: Any, role: str) -> bool:
    """scikit-learn's searches have none: their grids could set any parameter unchecked."""
    if not isinstance(kind, type):
        return False
    is_foreign = library_of(kind) not in ESTIMATOR_LIBRARIES
    if role == STEP:
        methods = ("fit_transform", "fit_resample", *["transform"] * is_foreign)
        return any(hasattr(kind, method) for method in methods)
    if role == PART:
        return hasattr(kind, "fit") and (is_foreign or not hasattr(kind, "_run_search"))
    predicts = hasattr(kind, "fit") and hasattr(kind, "predict")
    return predicts and (is_foreign or any(role.title() in base.__name__ for base in kind.__mro__))


def parameter_names(estimator: Any) -> tuple[list[str], bool]:
    """The parameters of an estimator class or instance, and whether it takes other keywords too."""
    kind = estimator if isinstance(estimator, type) else type(estimator)
    names = _KEYWORDS.get(library_of(kind), "").split()
    if kind is not estimator and hasattr(estimator, "get_params"):
        names += estimator.get_params()
    for base in kind.__mro__[:-1]:
        if "__init__" in vars(base):
            parameters = list(inspect.signature(vars(base)["__init__"]).parameters.values())[1:]
            names += [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
            if all(each.kind != each.VAR_KEYWORD for each in parameters):
                return names, False
    return names, any("__init__" in vars(base) for base in kind.__mro__[:-1])


def refusal(kind: type, name: str, value: Any) -> str | None:
    """Why a config may not set this parameter, if it may not."""
    harmless = _HARMLESS.get(name, (None, False))
    if (name in _HARMLESS or _OUTSIDE_PARAMETER.search(name)) and name != "path_smooth" and value not in harmless:
        return f"this parameter can reach files or other machines. {NEEDS_PERMISSION}"
    if library_of(kind) == "lightgbm" and name != "class_weight" and "=" in str(value):
        return f'LightGBM would read "=" in a value as a further parameter. {NEEDS_PERMISSION}'
    return None
