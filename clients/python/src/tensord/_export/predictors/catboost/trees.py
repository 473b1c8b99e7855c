"""CatBoost's two forms of tree, as plain nodes."""

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.models.trees import Tree
from tensord._export.predictors.catboost.features import Splits
from tensord._export.predictors.catboost.saved import Entry
from tensord._graph.splits import GAP_GOES_LEFT


def trees_of(model: Entry, splits: Splits) -> list[Tree]:
    if "oblivious_trees" in model:
        return [_symmetric(tree, splits) for tree in model["oblivious_trees"]]
    return [_nested(tree, splits) for tree in model["trees"]]


def _tree(splits: Splits, chosen: Array, children: Array, leaf_values: Array, leaf_numbers: Array) -> Tree:
    """`chosen` has each node's split, and -1 in a leaf."""

    def by_node(by_split: Array, in_leaf: int) -> Array:
        nodes = np.full(len(chosen), in_leaf, by_split.dtype)
        nodes[chosen >= 0] = by_split[chosen[chosen >= 0]]
        return nodes

    return Tree(
        features=by_node(splits.columns, -1),
        thresholds=by_node(splits.borders, 0),
        left=children[:, 0],
        right=children[:, 1],
        flags=np.where(by_node(splits.gap_goes_right, 0), 0, GAP_GOES_LEFT),
        values=leaf_values[leaf_numbers],
        leaf_numbers=leaf_numbers,
    )


def _symmetric(tree: Entry, splits: Splits) -> Tree:
    """Each level has one split. The first gives the lowest bit of a leaf's number, so the last is the root here."""
    levels = np.array([split["split_index"] for split in reversed(tree["splits"] or [])] + [-1])
    leaf_count = 2 ** (len(levels) - 1)
    nodes = np.arange(2 * leaf_count - 1)
    return _tree(
        splits,
        chosen=np.repeat(levels, 2 ** np.arange(len(levels))),
        children=2 * nodes[:, None] + [1, 2],
        leaf_values=np.array(tree["leaf_values"], np.float64).reshape(leaf_count, -1),
        leaf_numbers=np.maximum(nodes - (leaf_count - 1), 0),
    )


def _nested(root: Entry, splits: Splits) -> Tree:
    chosen: list[int] = []
    children: list[list[int]] = []
    leaf_numbers: list[int] = []
    leaf_values: list[Array] = []

    def add(node: Entry) -> int:
        number, is_leaf = len(chosen), "value" in node
        chosen.append(-1 if is_leaf else node["split"]["split_index"])
        children.append([0, 0])
        leaf_numbers.append(len(leaf_values) if is_leaf else 0)
        if is_leaf:
            leaf_values.append(np.atleast_1d(np.array(node["value"], np.float64)))
        else:
            # CatBoost numbers a leaf before those under its sibling.
            for side, child in sorted(enumerate([node["left"], node["right"]]), key=lambda pair: "split" in pair[1]):
                children[number][side] = add(child)
        return number

    add(root)
    return _tree(splits, np.array(chosen), np.array(children), np.array(leaf_values), np.array(leaf_numbers))
