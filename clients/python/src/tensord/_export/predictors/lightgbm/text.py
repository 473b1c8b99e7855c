"""LightGBM's text format, in which every number of a tree keeps all its digits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.models.trees import Tree
from tensord._graph.splits import GAP_GOES_LEFT, IS_CATEGORICAL, ZERO_IS_GAP

TINY = float(np.float32(1e-35))
"""LightGBM reads a dense row without the values that are at most this far from 0."""

_CATEGORICAL_BIT, _DEFAULT_LEFT_BIT = 1, 2
_NO_GAPS, _ZERO_GAPS = 0, 1


class Section(dict[str, str]):
    """Lines of KEY=VALUE."""

    def __init__(self, text: str) -> None:
        super().__init__(line.partition("=")[::2] for line in text.split("\n"))

    def numbers(self, key: str, dtype: Any) -> Array:
        return np.array(self.get(key, "").split(), dtype)


@dataclass
class Model:
    header: Section
    trees: list[Section]

    @staticmethod
    def parse(text: str) -> "Model":
        header, *trees = text.partition("\nend of trees\n")[0].split("\nTree=")
        return Model(Section(header), list(map(Section, trees)))

    @property
    def width(self) -> int:
        """The number of scores. The trees take them in turn."""
        return int(self.header["num_tree_per_iteration"])


def tree_of(section: Section, target: int, is_dense: bool) -> Tree:
    """The splits come first, and then the leaves."""
    values = section.numbers("leaf_value", np.float64)
    splits = len(values) - 1
    kinds, thresholds = section.numbers("decision_type", np.int64), section.numbers("threshold", np.float64)
    is_categorical = kinds & _CATEGORICAL_BIT != 0
    categories = _category_sets(section, np.flatnonzero(is_categorical), thresholds)

    gaps = kinds >> 2
    gap_goes_left = np.where(gaps == _NO_GAPS, thresholds >= 0, kinds & _DEFAULT_LEFT_BIT != 0)  # NaN is then 0
    flags = np.where(is_categorical, IS_CATEGORICAL, GAP_GOES_LEFT * gap_goes_left | ZERO_IS_GAP * (gaps == _ZERO_GAPS))
    if is_dense:  # so that a tiny value goes where 0 does
        around_zero = np.where(thresholds < 0, np.nextafter(-TINY, -1), TINY)
        thresholds = np.where(abs(thresholds) <= TINY, around_zero, thresholds)

    def with_leaves(array: Array, filler: int = 0) -> Array:
        return np.concatenate([array, np.full(len(values), filler)])

    left, right = (section.numbers(key, np.int64) for key in ("left_child", "right_child"))
    return Tree(
        features=with_leaves(section.numbers("split_feature", np.int64), -1),
        thresholds=with_leaves(np.where(is_categorical, 0, thresholds)),
        left=with_leaves(np.where(left < 0, splits + ~left, left)),
        right=with_leaves(np.where(right < 0, splits + ~right, right)),
        flags=with_leaves(flags),
        values=np.concatenate([np.zeros(splits), values])[:, None],
        target=target,
        categories=categories,
        leaf_numbers=np.arange(-splits, len(values)),
    )


def _category_sets(section: Section, nodes: Array, thresholds: Array) -> dict[int, list[int]]:
    """A categorical split's threshold is the number of its set, which has a bit for each code."""
    bits = np.unpackbits(section.numbers("cat_threshold", "<u4").view(np.uint8), bitorder="little")
    starts = 32 * section.numbers("cat_boundaries", np.int64)
    numbers = thresholds[nodes].astype(np.int64)
    return {
        node: np.flatnonzero(bits[start:end]).tolist()
        for node, start, end in zip(nodes.tolist(), starts[numbers], starts[numbers + 1], strict=True)
    }
