"""XGBoost's JSON format, in which every float32 keeps all its digits."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from xgboost import Booster, DMatrix

from tensord._arrays.exact import Array
from tensord._export.models.trees import Tree
from tensord._graph.splits import GAP_GOES_LEFT, IS_CATEGORICAL


class Document:
    def __init__(self, booster: Booster) -> None:
        self._whole = json.loads(booster.save_raw("json").decode(errors="replace"))
        self._learner = self._whole["learner"]
        self._booster = self._learner["gradient_booster"]
        self._model = self._booster.get("gbtree", self._booster)["model"]
        self.is_linear: bool = self._booster["name"] == "gblinear"
        self.objective: str = self._learner["objective"]["name"]
        self.base = self._base_margin()

    def _base_margin(self) -> Array:
        """`base_score` through the link. The same model without trees gives it, with the bits of XGBoost's logf."""
        sizes = {"num_parallel_tree": "1", "num_trees": "0"}
        model = {"gbtree_model_param": sizes, "iteration_indptr": [0], "tree_info": [], "trees": []}
        fixed = self._learner["learner_model_param"] | {"boost_from_average": "0"}  # or it waits for a fit
        learner = {"learner_model_param": fixed, "objective": self._learner["objective"]}
        learner |= {"attributes": {}, "gradient_booster": {"name": "gbtree", "model": model}}
        bare = Booster({"nthread": 1}, model_file=bytearray(json.dumps(self._whole | {"learner": learner}).encode()))
        row = DMatrix(np.zeros((1, bare.num_features()), np.float32), nthread=1)
        return np.array(bare.predict(row, output_margin=True), np.float32).ravel()

    @property
    def categorical_features(self) -> list[int]:
        trees = self._model.get("trees", ())
        return sorted({tree["split_indices"][node] for tree in trees for node in tree["categories_nodes"]})

    @property
    def stored_categories(self) -> list[Mapping[str, Any]]:
        """For each column, if the model was fitted on a frame with categories."""
        return list(self._model.get("cats", {}).get("enc", ()))

    @property
    def weights(self) -> Array:
        """gblinear's [features, scores], without the biases."""
        return np.array(self._model["weights"], np.float32).reshape(-1, len(self.base))[:-1]

    def trees(self, iterations: tuple[int, int], in_place: bool) -> list[Tree]:
        starts = self._model["iteration_indptr"]
        chosen = range(starts[iterations[0]], starts[iterations[1] or -1])
        if not chosen:
            zero = np.zeros(1, np.int32)
            return [Tree(features=zero - 1, thresholds=zero, left=zero, right=zero, flags=zero, values=zero[:, None])]
        trees = [_tree_of(self._model["trees"][i], self._model["tree_info"][i]) for i in chosen]
        if "weight_drop" in self._booster:
            for i, tree in zip(chosen, trees, strict=True):
                # In place, dart takes each tree's prediction with the base, and subtracts that again.
                base = self.base[tree.target] if in_place else np.float32(0)
                tree.values = (tree.values + base - base) * np.float32(self._booster["weight_drop"][i])
        return trees


def _tree_of(stored: Mapping[str, Any], target: int) -> Tree:
    left, right = np.array(stored["left_children"]), np.array(stored["right_children"])
    conditions = np.array(stored["split_conditions"], np.float32)
    is_leaf, is_categorical = left < 0, np.array(stored["split_type"], bool)
    width = int(stored["tree_param"]["size_leaf_vector"])
    if width <= 1:
        values = conditions[:, None]
    elif "leaf_weights" in stored:
        values = np.array(stored["leaf_weights"], np.float32).reshape(-1, width)[np.where(is_leaf, right, 0)]
    else:
        values = np.array(stored["base_weights"], np.float32).reshape(-1, width)

    # A set holds the codes that go right, so a categorical split's sides are swapped.
    gap_goes_left = np.array(stored["default_left"], bool) != is_categorical
    sets = zip(stored["categories_nodes"], stored["categories_segments"], stored["categories_sizes"], strict=True)
    with np.errstate(over="ignore"):
        thresholds = np.nextafter(conditions, np.float32(-np.inf))  # XGBoost compares with <
    return Tree(
        features=np.where(is_leaf, -1, stored["split_indices"]),
        thresholds=np.where(is_categorical, 0, thresholds),
        left=np.where(is_categorical, right, left),
        right=np.where(is_categorical, left, right),
        flags=GAP_GOES_LEFT * gap_goes_left | IS_CATEGORICAL * is_categorical,
        values=values,
        target=target,
        categories={node: stored["categories"][at : at + size] for node, at, size in sets if not is_leaf[node]},
    )
