"""A fitted model, read from the two files that CatBoost can save it as.

The JSON has all but the counters' tables. Of those that differ only in their target, or in how they cut it, it keeps
one, so they come from the binary file.
"""

from __future__ import annotations

import json
import struct
import tempfile
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from catboost import CatBoost

from tensord._arrays.exact import Array
from tensord.errors import ExportError

Entry = Mapping[str, Any]
"""An object of the model's JSON."""

_BUCKET = np.dtype([("hash", "<u8"), ("row", "<u4")])
_EMPTY_BUCKET = np.uint64(2**64 - 1)


@dataclass
class Counts:
    """What the fit has counted for one combination of features."""

    hashes: Array
    rows: Array
    """int32, with a row for each hash. The first column of a mean holds the bits of a float32."""
    denominator: int


def read_model(fitted: CatBoost) -> Entry:
    """The JSON, in which each counter has its Counts under "counts"."""
    columns = {"text": fitted.get_text_feature_indices(), "embedding": fitted.get_embedding_feature_indices()}
    for kind, positions in columns.items():
        if positions:
            raise ExportError(
                f"column {fitted.feature_names_[positions[0]]!r} is among its {kind}_features, which tensord cannot "
                "export: make numbers of it in a step before the model, and fit again"
            )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        fitted.save_model(str(path), format="json")
        model: Entry = json.loads(path.read_bytes())
        if counters := model["features_info"].get("ctrs"):
            fitted.save_model(str(path), format="cbm")
            for counter, counts in zip(counters, _counts_by_counter(path.read_bytes()), strict=True):
                counter["counts"] = counts
    return model


@dataclass
class _Object:
    """A table of FlatBuffers. Its fields go by their numbers in CatBoost's model.fbs, ctr_data.fbs and features.fbs."""

    file: bytes
    start: int

    def _read(self, form: str, place: int) -> int:
        return int(struct.unpack_from(form, self.file, place)[0])

    def _follow(self, place: int) -> int:
        return place + self._read("<I", place)

    def _place(self, field: int) -> int:
        """0 if the field is left out."""
        directory, entry = self.start - self._read("<i", self.start), 4 + 2 * field
        offset = self._read("<H", directory + entry) if entry < self._read("<H", directory) else 0
        return offset and self.start + offset

    def number(self, field: int, form: str = "<i") -> int:
        place = self._place(field)
        return place and self._read(form, place)

    def child(self, field: int) -> _Object:
        return _Object(self.file, self._follow(self._place(field)))

    def _items(self, field: int, item_size: int) -> range:
        if not (place := self._place(field)):
            return range(0)
        length = self._follow(place)
        return range(length + 4, length + 4 + item_size * self._read("<I", length), item_size)

    def children(self, field: int) -> list[_Object]:
        return [_Object(self.file, self._follow(place)) for place in self._items(field, 4)]

    def vector(self, field: int, item_size: int = 1) -> bytes:
        items = self._items(field, item_size)
        return self.file[items.start : items.stop]


def _sized_buffer(file: bytes, start: int) -> tuple[_Object, int]:
    """Its root, and its end."""
    size, root = struct.unpack_from("<II", file, start)
    return _Object(file, start + 4 + root), start + 4 + size


def _counts_by_counter(file: bytes) -> list[Counts]:
    """The file has four letters, the model's core, the number of tables, and the tables."""
    core, end = _sized_buffer(file, 4)
    (table_count,) = struct.unpack_from("<I", file, end)
    end += 4
    tables = {}
    for _ in range(table_count):
        table, end = _sized_buffer(file, end)
        tables[_identity(table.child(0))] = _counts(table)
    counters = core.child(1).children(7)
    return [tables[_identity(counter.child(0).child(0))] for counter in counters]


def _identity(base: _Object) -> Hashable:
    combination, kind, target = base.child(0), base.number(1, "<b"), base.number(2)
    return combination.vector(0, 4), combination.vector(1, 8), combination.vector(2, 8), kind, target


def _counts(table: _Object) -> Counts:
    buckets = np.frombuffer(table.vector(1), _BUCKET)
    buckets = buckets[buckets["hash"] != _EMPTY_BUCKET]
    borders, by_class, binarized_mean, mean = range(4)
    class_count = table.number(4)
    widths = {borders: class_count, by_class: class_count, binarized_mean: 2, mean: 2}
    rows = np.frombuffer(table.vector(2), "<i4").reshape(-1, widths.get(table.child(0).number(1, "<b"), 1))
    return Counts(buckets["hash"], rows[buckets["row"]], denominator=table.number(3))
