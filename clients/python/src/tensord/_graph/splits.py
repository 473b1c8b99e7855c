"""The splits of a TreeEnsemble step, read from its tables."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from tensord._arrays.exact import Array
from tensord._graph.nodes import Constant
from tensord._graph.value import Step, Value

GAP_GOES_LEFT, ZERO_IS_GAP, IS_CATEGORICAL = 1, 2, 4  # the bits of a node's flags
_ZERO = float(np.float32(1e-35))  # what lies within this of 0 may count as a gap


@dataclass
class Splits:
    """Each array has an entry for each node, but for `categories`."""

    x: Value
    features: Array
    thresholds: Array
    children: Array
    flags: Array
    categories: Array

    @staticmethod
    def of(step: Step) -> Splits | None:
        """None unless it is a TreeEnsemble of constant tables."""
        tables = {port: np.asarray(x.data) for port, x in step.inputs.items() if isinstance(x, Constant)}
        x, ports = step.inputs.get("x"), ("features", "thresholds", "children", "flags")
        if step.op != "TreeEnsemble" or not isinstance(x, Value) or not all(port in tables for port in ports):
            return None
        categories = tables.get("categories", np.empty((0, 2), np.int32))
        return Splits(x, tables["features"], tables["thresholds"], tables["children"], tables["flags"], categories)

    @property
    def is_categorical(self) -> Array:
        return np.asarray((self.flags & IS_CATEGORICAL != 0) & (self.features >= 0))

    @property
    def reads_zero_as_gap(self) -> Array:
        return np.asarray((self.flags & ZERO_IS_GAP != 0) & (self.features >= 0))

    def edges_by_column(self, width: int) -> list[Array]:
        """The last value on the left of each threshold, in the dtype of x. A categorical split has none."""
        nodes = np.flatnonzero((self.features >= 0) & ~self.is_categorical)
        near_zero = np.unique(self.features[self.reads_zero_as_gap])
        columns = np.concatenate([self.features[nodes], near_zero, near_zero])
        limits = np.repeat([np.nextafter(-_ZERO, -1), _ZERO], len(near_zero))
        points = rounded_down(np.concatenate([self.thresholds[nodes], limits]), self.x.dtype)
        order = np.argsort(columns, kind="stable")
        return np.split(points[order], np.searchsorted(columns[order], np.arange(1, width)))


def rounded_down(numbers: Array, dtype: Any) -> Array:
    with np.errstate(over="ignore"):
        near = numbers.astype(dtype)
        return np.where(near > numbers, np.nextafter(near, -np.inf), near)
