"""Finds, to the last bit, where a function of one number passes from one class of results to another."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tensord._arrays.exact import Array

_GRID = 256  # points over all of a dtype's numbers
_USUAL = np.concatenate([np.linspace(0, 32, 129), np.geomspace(1e-3, 1e12, 128)])
_FEWEST_PARTS, _MOST_PARTS, _POINTS_AT_ONCE = 4, 256, 4096
_NEIGHBOURS = np.arange(-4, 5)  # a library's function may waver in its last bit
_MOST_CROSSINGS = 1 << 17


def ranks_of(numbers: Array) -> Array:
    """int64, in the numbers' order, and one apart for neighbouring floats."""
    if numbers.dtype.kind != "f":
        return numbers.astype(np.int64)
    sizes = np.abs(numbers).view(f"i{numbers.itemsize}").astype(np.int64)
    return np.where(numbers < 0, -sizes, sizes)


def numbers_of(ranks: Array, dtype: np.dtype[Any]) -> Array:
    if dtype.kind != "f":
        return ranks.astype(dtype)
    sizes = np.abs(ranks).astype(f"i{dtype.itemsize}").view(dtype)
    return np.where(ranks < 0, -sizes, sizes)


def _grid(dtype: np.dtype[Any], reach: float) -> Array:
    """Ranks. Zero is among them, so that no difference of two neighbours overflows."""
    greatest = np.finfo(dtype).max if dtype.kind == "f" else min(np.iinfo(dtype).max, 2**63 - 1)
    top = int(ranks_of(np.array([greatest if reach > greatest else reach], dtype))[0])
    usual = ranks_of(_USUAL[min(reach, float(greatest)) >= _USUAL].astype(dtype))
    sizes = np.concatenate([np.arange(_GRID) * (top // _GRID), [top], usual])
    return np.unique(sizes if dtype.kind == "u" else np.concatenate([-sizes, sizes]))


def crossings(classify: Callable[[Array], Array], dtype: Any, reach: float = np.inf) -> tuple[Array, Array] | None:
    """The first number of each run of one class, and that class, for the finite numbers from `-reach` to `reach`.

    A run is missed if it is short and has the same class on both sides, which a monotone function never has.
    None if there are too many runs.
    """
    dtype = np.dtype(dtype)
    ranks = _grid(dtype, reach)
    least, greatest = ranks[0], ranks[-1]
    classes = classify(numbers_of(ranks, dtype))
    has_looked_around = False
    while True:
        changes = np.flatnonzero(classes[1:] != classes[:-1])
        if len(changes) > _MOST_CROSSINGS:
            return None
        lows, widths = ranks[changes], ranks[changes + 1] - ranks[changes]
        if (is_open := widths > 1).any():
            parts = int(np.clip(_POINTS_AT_ONCE // is_open.sum(), _FEWEST_PARTS, _MOST_PARTS))
            lows, widths = lows[is_open, None], widths[is_open, None]
            added = lows + np.minimum(np.maximum(widths // parts, 1) * np.arange(1, parts), widths - 1)
        elif len(changes) and not has_looked_around:
            added, has_looked_around = np.clip(lows[:, None] + _NEIGHBOURS, least, greatest), True
        else:
            firsts = np.concatenate([[0], changes + 1])
            return numbers_of(ranks[firsts], dtype), classes[firsts]
        kept = np.concatenate([[0], changes, changes + 1])
        ranks, order = np.unique(np.concatenate([ranks[kept], added.ravel()]), return_index=True)
        classes = np.concatenate([classes[kept], classify(numbers_of(added.ravel(), dtype))])[order]


def least_where(holds: Callable[[Array], Array]) -> float:
    """The least float64 for which a condition holds, where it holds for all greater ones. Infinite if there is none."""
    with np.errstate(all="ignore"):
        found = crossings(holds, "float64")
    return float(found[0][found[1]].min(initial=np.inf)) if found else np.inf


def sides(numbers: Array, edges: Array) -> Array:
    """2i below edge i and above the one before it, 2i + 1 on it, and -1 for NaN. The edges rise."""
    found = np.searchsorted(edges, numbers, "left") + np.searchsorted(edges, numbers, "right")
    return np.where(numbers == numbers, found, -1)
