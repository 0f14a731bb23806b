"""The models that the boosting libraries keep in formats of their own, checked before they are loaded."""

import io
import json
import re
from typing import Any
from zipfile import ZipFile

import numpy as np

from evalreport.training.fitted.safety.catboost_trial import try_catboost
from evalreport.training.fitted.safety.schema import SchemaNode, require
from evalreport.training.fitted.safety.trees import check_splits

# Universal Binary JSON, draft 12, of which XGBoost writes only sized arrays and unsized objects.
_NUMBERS = {b"i": ">i1", b"U": ">u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4", b"D": ">f8"}
_CONSTANTS = {b"T": True, b"F": False, b"Z": None}
_MISFIT = "a boosted tree's arrays do not match its nodes"
_CLASSES = "its boosted trees do not match its classes"
_LIGHTGBM_ARRAYS = "split_feature split_gain threshold decision_type left_child right_child internal_value"


def check_native_models(nodes: list[SchemaNode], archive: ZipFile) -> None:
    """Raises `DamageError` for a booster whose trees point outside themselves or their input."""
    for node in (node for node in nodes if node["__class__"] == "Booster" and node["__loader__"] == "ObjectNode"):
        state = node["content"]["content"]
        state = json.loads(state) if isinstance(state, str) else state
        if node["__module__"].startswith("xgboost"):
            _check_xgboost(_decoded(io.BytesIO(archive.read(state["handle"]["file"])))["Model"]["learner"])
        elif node["__module__"].startswith("lightgbm"):
            text = state["_handle"] if "_handle" in state else state["handle"]
            _check_lightgbm(text if isinstance(text, str) else json.loads(text["content"]))
    states = [it["content"]["content"] for it in nodes if it["__module__"].startswith("catboost") and "content" in it]
    if blobs := [archive.read(state["__model"]["file"]) for state in states if "__model" in state]:
        try_catboost(blobs)


def _decoded(file: io.BytesIO, marker: bytes = b"") -> Any:
    marker = marker or file.read(1)
    if marker in _NUMBERS:
        return _numbers(file, marker, 1).item()
    if marker == b"S":
        return file.read(_decoded(file)).decode()
    if marker == b"{":
        return {file.read(_decoded(file, it)).decode(): _decoded(file) for it in iter(lambda: file.read(1), b"}")}
    if marker == b"[" and file.read(1) == b"#":
        return [_decoded(file) for _ in range(_decoded(file))]
    if marker == b"[":
        return _numbers(file, file.read(2)[:1], _decoded(file))
    return _CONSTANTS[marker]


def _numbers(file: io.BytesIO, marker: bytes, count: int) -> Any:
    kind = np.dtype(_NUMBERS[marker])
    require(count >= 0, _MISFIT)
    return np.frombuffer(file.read(count * kind.itemsize), kind, count)


def _check_xgboost(learner: dict[str, Any]) -> None:
    sizes, booster = learner["learner_model_param"], learner["gradient_booster"]
    width, outputs = int(sizes["num_feature"]), max(int(sizes["num_class"]), int(sizes.get("num_target", 1)), 1)
    model = booster.get("gbtree", booster)["model"]
    if booster["name"] == "gblinear":
        require(len(model["weights"]) == (width + 1) * outputs, "its weights do not match its columns")
        return
    count, groups = len(model["trees"]), np.asarray(model["tree_info"])
    require(len(groups) == count and ((groups >= 0) & (groups < outputs)).all(), _CLASSES)
    require([tree["id"] for tree in model["trees"]] == list(range(count)), _MISFIT)
    require(len(booster.get("weight_drop", groups)) == count, _MISFIT)
    require(_are_offsets(model.get("iteration_indptr", [0, count]), count), _CLASSES)
    for tree in model["trees"]:
        left, right, features = (np.asarray(tree[key]) for key in ("left_children", "right_children", "split_indices"))
        size, splits = int(tree["tree_param"]["num_nodes"]), np.flatnonzero(left != -1)
        arrays = ("left_children", "right_children", "parents", "split_indices", "split_conditions", "default_left")
        require(all(len(tree[key]) == size for key in arrays), _MISFIT)
        check_splits(size, splits, left[splits], right[splits], features[splits], width)
        parents = np.asarray(tree["parents"])
        require(
            (right[splits] == left[splits] + 1).all() and ((parents[1:] >= 0) & (parents[1:] < size)).all(), _MISFIT
        )
        starts, lengths = np.asarray(tree["categories_segments"]), np.asarray(tree["categories_sizes"])
        require(list(tree["categories_nodes"]) == np.flatnonzero(tree["split_type"]).tolist(), _MISFIT)
        require(len(starts) == len(lengths) == len(tree["categories_nodes"]), _MISFIT)
        require(((starts >= 0) & (lengths > 0) & (lengths <= len(tree["categories"]) - starts)).all(), _MISFIT)
        require(all(0 <= code < 2**24 for code in tree["categories"]), _MISFIT)
    if (names := model.get("cats")) and names["enc"]:
        counts = [max(len(it["offsets"]) - 1, 0) if "offsets" in it else len(it["values"]) for it in names["enc"]]
        require(list(names["feature_segments"]) == np.cumsum([0, *counts]).tolist() and len(counts) == width, _MISFIT)
        order = np.asarray(names["sorted_idx"])
        require(len(order) == sum(counts) and ((order >= 0) & (order < np.repeat(counts, counts))).all(), _MISFIT)
        texts = [each for each in names["enc"] if len(each.get("offsets", ()))]
        require(all(_are_offsets(each["offsets"], len(each["values"])) for each in texts), _MISFIT)


def _are_offsets(offsets: Any, end: int) -> bool:
    return bool(offsets[0] == 0 and offsets[-1] == end and (np.diff(offsets) >= 0).all())


def _check_lightgbm(text: str) -> None:
    header, *blocks = re.split("(?m)^(?=Tree=)", text.partition("end of trees\n")[0])
    fields = _fields(header)
    require(list(map(int, fields["tree_sizes"])) == [len(block.encode()) for block in blocks], _MISFIT)
    width, outputs = int(*fields["max_feature_idx"]) + 1, int(*fields["num_class"])
    stated = [int(word.partition(":")[2]) for word in fields.get("objective", ()) if word.startswith("num_class:")]
    require({outputs, int(*fields["num_tree_per_iteration"]), *stated} == {outputs} and outputs > 0, _CLASSES)
    require(len(blocks) % outputs == 0, _CLASSES)
    for block in blocks:
        tree = {key: np.array(words, float) for key, words in _fields(block).items()}
        leaves, bitsets = int(tree["num_leaves"].item()), int(tree["num_cat"].item())
        require(len(tree["leaf_value"]) == leaves > 0, _MISFIT)
        if tree.get("is_linear", np.zeros(1)).item():
            features = tree["leaf_features"]
            require(len(tree["leaf_const"]) == len(tree["num_features"]) == leaves, _MISFIT)
            require(len(features) == len(tree["leaf_coeff"]) == tree["num_features"].sum(), _MISFIT)
            require(((features >= 0) & (features < width)).all() and (tree["num_features"] >= 0).all(), _MISFIT)
        if leaves == 1:
            continue
        require(all(len(tree[key]) == leaves - 1 for key in _LIGHTGBM_ARRAYS.split()), _MISFIT)
        # A negative child is a leaf. They are numbered here after the inner nodes.
        left, right = (np.where(it < 0, leaves - 2 - it, it) for it in (tree["left_child"], tree["right_child"]))
        require(max(tree["left_child"].max(), tree["right_child"].max()) < leaves - 1, _MISFIT)
        check_splits(2 * leaves - 1, np.arange(leaves - 1), left, right, tree["split_feature"], width)
        chosen = tree["threshold"][tree["decision_type"] % 2 == 1]
        require(((chosen >= 0) & (chosen < bitsets)).all(), "a tree's node points outside its bitsets")
        if bitsets:
            require(len(tree["cat_boundaries"]) == bitsets + 1, _MISFIT)
            require(_are_offsets(tree["cat_boundaries"], len(tree["cat_threshold"])), _MISFIT)


def _fields(block: str) -> dict[str, list[str]]:
    pairs = [line.partition("=") for line in block.split("\n") if line]
    fields = {key: value.split() for key, _, value in pairs}
    require(len(fields) == len(pairs) and "\r" not in block and "\0" not in block, _MISFIT)
    return fields
