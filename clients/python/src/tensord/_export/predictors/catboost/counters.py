"""Counters: what the fit has learnt of the target for each combination of categories. CatBoost calls them CTRs."""

from collections.abc import Sequence

import numpy as np

from tensord._arrays.exact import Array
from tensord._export.predictors.catboost.saved import Entry
from tensord._graph import Value, op
from tensord.errors import ExportError

_KEY_SPACING = 0x9E3779B97F4A7C15  # see CatBoostCounters


def look_up(cells: Value, combinations: Sequence[tuple[int, ...]], counters: Sequence[Entry]) -> tuple[Value, Array]:
    """The counters' values [B,N], and each one's column there. `combinations` has each one's columns of `cells`."""
    members: dict[tuple[int, ...], list[int]] = {}
    for number, combination in enumerate(combinations):
        members.setdefault(combination, []).append(number)

    columns = np.full((len(members), max(map(len, members))), -1, np.int32)
    keys, values = [], []
    for position, (combination, numbers) in enumerate(members.items()):
        hashes, rows = _joint_table([counters[number] for number in numbers])
        columns[position, : len(combination)] = combination
        keys.append(hashes + np.uint64(position * _KEY_SPACING % 2**64))
        values.append(rows)
    found = op(
        "CatBoostCounters",
        cells,
        combinations=columns,
        sizes=np.array([(len(rows) - 1, rows.shape[1]) for rows in values], np.int32),
        keys=np.concatenate(keys).view(np.int64),
        values=np.concatenate([rows.ravel() for rows in values]),
    )
    return found.named("counters"), np.argsort(np.concatenate(list(members.values())))


def _joint_table(counters: Sequence[Entry]) -> tuple[Array, Array]:
    """One combination's hashes; and its counters' values, in a row for each hash and a last one for the unseen."""
    hashes = np.unique(np.concatenate([counter["counts"].hashes for counter in counters]))
    columns = []
    for counter in counters:
        counts = counter["counts"]
        spread = np.zeros((len(hashes) + 1, counts.rows.shape[1]), np.int32)
        spread[np.searchsorted(hashes, counts.hashes)] = counts.rows
        columns.append(_values(counter, spread, counts.denominator))
    return hashes, np.stack(columns, axis=1)


def _values(counter: Entry, counts: Array, denominator: int) -> Array:
    kind, border = counter["ctr_type"], counter["target_border_idx"]
    if kind in ("BinarizedTargetMeanValue", "FloatTargetMeanValue"):
        part, whole = counts[:, 0].view(np.float32), counts[:, 1]
    elif kind in ("Counter", "FeatureFreq"):
        part, whole = counts[:, 0], np.full(len(counts), denominator)
    elif kind == "Buckets":
        part, whole = counts[:, border], counts.sum(axis=1)
    elif kind == "Borders":
        part, whole = counts[:, border + 1 :].sum(axis=1), counts.sum(axis=1)
    else:
        raise ExportError(f"tensord does not know counters of the type {kind}")
    names = "prior_numerator", "prior_denomerator", "shift", "scale"
    prior_part, prior_whole, shift, scale = (np.float32(counter[name]) for name in names)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (part.astype(np.float32) + prior_part) / (whole.astype(np.float32) + prior_whole)
    return np.asarray((share + shift) * scale)
