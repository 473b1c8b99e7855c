"""Any library's trees, as the tables of TreeEnsemble."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph import Sparse, Value, ops


@dataclass
class Tree:
    """Each array has an entry for each node, and node 0 is the root."""

    features: Array
    """The column that a split reads; -1 in a leaf."""
    thresholds: Array
    """A value that is at most this goes left."""
    left: Array
    right: Array
    flags: Array
    values: Array
    """[nodes,K]. Only those of the leaves are read."""
    target: int = 0
    """The first of the K scores to which it adds."""
    categories: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """By node, the codes that go left."""
    leaf_numbers: Array | None = None
    """What the library calls each leaf, if not by its node."""


def tree_ensemble(
    x: Value | Sparse, trees: Sequence[Tree], base: Array, absent_is_gap: bool = False
) -> tuple[Value, Value]:
    """The scores [B,C], which start as `base` [C] and have its dtype; and each tree's leaf number [B,T]."""
    starts = np.cumsum([0, *(len(tree.features) for tree in trees)])
    features = np.concatenate([tree.features for tree in trees]).astype(np.int32)
    is_leaf = features < 0
    children = np.concatenate(
        [np.stack([tree.left, tree.right], axis=1) + start for tree, start in zip(trees, starts, strict=False)]
    ).astype(np.int32)
    numbers = [np.arange(len(tree.features)) if tree.leaf_numbers is None else tree.leaf_numbers for tree in trees]
    children[is_leaf] = np.stack([np.arange(is_leaf.sum()), np.concatenate(numbers)[is_leaf]], axis=1)
    members = [
        (start + node, code)
        for tree, start in zip(trees, starts, strict=False)
        for node, codes in sorted(tree.categories.items())
        for code in sorted(codes)
    ]
    step = partial(
        ops,
        "TreeEnsemble",
        x=x.values if isinstance(x, Sparse) else x,
        indices=x.indices if isinstance(x, Sparse) else None,
        roots=starts[:-1].astype(np.int32),
        targets=np.array([tree.target for tree in trees], np.int32),
        features=np.where(is_leaf, -1, features).astype(np.int32),
        thresholds=np.where(is_leaf, 0, np.concatenate([tree.thresholds for tree in trees])).astype(np.float64),
        children=children,
        flags=np.where(is_leaf, 0, np.concatenate([tree.flags for tree in trees])).astype(np.uint8),
        categories=np.array(members, np.int32) if members else None,
        values=np.concatenate([tree.values for tree in trees])[is_leaf].astype(base.dtype),
        base=base,
        absent="gap" if absent_is_gap else None,
    )
    # Two steps, of which a file keeps those that it uses: the leaf numbers cost more than the scores.
    return step(1)[0], step(2)[1]
