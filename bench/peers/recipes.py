"""The measured work in NumPy, as fast as we could write it. Nothing is validated."""

import binascii
import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.settings import PIPELINES

Tensors = dict[str, NDArray[Any]]

COUNTS, FIELDS, FIELD_BYTES = 13, 39, 8
FEW_LINES = 6
"""Below this, NumPy's cost per call outweighs Python's per field."""
PLACES = np.arange(FIELD_BYTES - 1, -1, -1, dtype=np.uint8)
PLACE_VALUES = 10.0**PLACES
TABLE_SIZES = np.array(json.loads((PIPELINES / "criteo.json").read_text())["constants"]["table_sizes"], np.int32)

_DIN = json.loads((PIPELINES / "din.json").read_text())["constants"]
ITEM_CATEGORY = np.array(_DIN["item_category"])
TAG_EMBEDDINGS = np.array(_DIN["tag_embeddings"]["data"], np.float32)
TAGS = (PIPELINES / _DIN["tag_vocabulary"]["file"]).read_text().split()
UNKNOWN_TAG = 1
TAG_IDS = {"": 0} | {tag: number for number, tag in enumerate(TAGS, UNKNOWN_TAG + 1)}
VISIBLE, HIDDEN = np.float32(_DIN["visible"]["data"]), np.float32(_DIN["hidden"])


def _lengths(rows: Sequence[Sequence[object]]) -> NDArray[np.int64]:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def lengths_pad(rows: Sequence[Sequence[int]], length: int) -> Tensors:
    padded = np.full((len(rows), length), -1)
    padded[np.arange(length) < _lengths(rows)[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return {"output": padded.reshape(-1)}


def _parse_few_lines(lines: Sequence[str]) -> tuple[NDArray[Any], bytes]:
    rows = [line.split("\t") for line in lines]
    counts = np.array([[int(field or 0) for field in row[:COUNTS]] for row in rows])
    return counts, bytes.fromhex("".join([field or "00000000" for row in rows for field in row[COUNTS:]]))


def _parse_many_lines(lines: Sequence[str]) -> tuple[NDArray[Any], bytes]:
    """Reads the 8 bytes that end each field. In Criteo's logs an id has exactly 8 digits, and a count no more."""
    text = "\t".join(["0" * FIELD_BYTES, *lines, ""]).encode()
    characters = np.frombuffer(text, np.uint8)
    tabs = np.flatnonzero(characters == ord("\t"))
    ends, sizes = tabs[1:].reshape(-1, FIELDS), (np.diff(tabs) - 1).reshape(-1, FIELDS)
    words = np.ndarray(len(text) - FIELD_BYTES + 1, np.uint64, text, strides=(1,))[ends - FIELD_BYTES]

    negative = characters[ends[:, :COUNTS] - sizes[:, :COUNTS]] == ord("-")
    digits = words[:, :COUNTS, None].view(np.uint8) - ord("0")
    digits *= (sizes[:, :COUNTS] - negative).astype(np.uint8)[..., None] > PLACES
    counts = (digits.reshape(-1, FIELD_BYTES) @ PLACE_VALUES).reshape(-1, COUNTS)
    ids = np.where(sizes[:, COUNTS:], words[:, COUNTS:], np.frombuffer(b"00000000", np.uint64))
    return np.where(negative, -counts, counts), binascii.unhexlify(ids.tobytes())


def criteo(lines: Sequence[str]) -> Tensors:
    counts, id_bytes = (_parse_few_lines if len(lines) < FEW_LINES else _parse_many_lines)(lines)
    ids = np.frombuffer(id_bytes, ">i4").reshape(len(lines), -1) % TABLE_SIZES
    return {"dense": np.log(counts + 3, dtype=np.float32), "sparse": ids.T.ravel()}


def din(records: Sequence[Mapping[str, Any]]) -> Tensors:
    histories = [record["history"] for record in records]
    lengths = np.array([history.count(" ") + 1 if history else 0 for history in histories])
    seen = np.fromstring(" ".join(histories), np.int64, sep=" ")
    mask = np.arange(lengths.max()) < lengths[:, None]
    items, categories = np.zeros((2, *mask.shape), np.int64)
    items[mask], categories[mask] = seen, ITEM_CATEGORY[seen]

    candidates = [record["candidates"] for record in records]
    repeats = _lengths(candidates)
    target = np.fromiter(chain.from_iterable(candidates), np.int64)

    tags = [record["tags"].split("|") for record in records]
    tag_counts = _lengths(tags)
    vectors = TAG_EMBEDDINGS.take([TAG_IDS.get(tag, UNKNOWN_TAG) for row in tags for tag in row], 0)
    sums = np.add.reduceat(vectors, tag_counts.cumsum() - tag_counts)
    return {
        "items": items.repeat(repeats, 0),
        "categories": categories.repeat(repeats, 0),
        "bias": np.where(mask, VISIBLE, HIDDEN).repeat(repeats, 0)[..., None],
        "lengths": lengths.repeat(repeats),
        "target_sequence": target[:, None].repeat(mask.shape[1], 1),
        "target_category": ITEM_CATEGORY[target],
        "user_tags": np.divide(sums, tag_counts[:, None], dtype=np.float32),
    }
