"""From scores to labels. A label may differ from the library's where its scores are within the bound of a tie."""

from typing import Any

import numpy as np

from tensord._graph import Value, op


def label_at(positions: Value, classes: Any) -> Value:
    labels = np.asarray(classes)
    return op("Gather", np.array(labels.tolist()) if labels.dtype == object else labels, positions)


def best_label(scores: Value, classes: Any) -> Value:
    """The class of the first of each row's greatest scores, which are [B,C]."""
    return label_at(op("ArgMax", scores, axis=1, keepdims=False).seamless(), classes)


def label_if(is_second: Value, classes: Any) -> Value:
    """One of two classes. `is_second` is the comparison of a score with its threshold."""
    return label_at(is_second.seamless().cast("int64"), classes)
