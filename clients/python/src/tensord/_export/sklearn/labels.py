"""The encoders that are meant for targets, which traced code calls on one column."""

from typing import Any

import numpy as np
from sklearn.preprocessing import LabelBinarizer, LabelEncoder, MultiLabelBinarizer

from tensord._export.registry import converts, refuse_option
from tensord._graph import Sparse, Table, Value, op, require
from tensord._trace.cells import Cells, is_gap, looked_up
from tensord._trace.stand_in import dtypes_of
from tensord.errors import ExportError


def _only_column(x: Table, classes: Any) -> Cells:
    if x.width != 1:
        raise ExportError(f"it can be exported on one column, and is given {x.width}")
    x.offer(0, [label for label in classes.tolist() if isinstance(label, (str, int, float))])
    return Cells(x.column(0), dtypes_of(x.example)[0])


def _class_ids(cells: Cells, classes: Any) -> Value:
    """-1 for a value that is no class."""
    return looked_up(cells, classes.tolist(), range(len(classes)), -1)


@converts(LabelEncoder, options="")
def label_encoder(fitted: LabelEncoder, x: Table) -> Value:
    cells = _only_column(x, fitted.classes_)
    ids = _class_ids(cells, fitted.classes_)
    return require(ids, ids >= 0, "LabelEncoder does not know this label")


@converts(LabelBinarizer, options="neg_label pos_label sparse_output")
def label_binarizer(fitted: LabelBinarizer, x: Table) -> Value | Sparse:
    if fitted.y_type_ not in ("binary", "multiclass") or len(fitted.classes_) < 2:
        raise ExportError("it can be exported only if it was fitted on one column of two or more labels")
    cells = _only_column(x, fitted.classes_)
    is_label = ~is_gap(cells)
    if cells.value.dtype.startswith("float"):
        is_label = op("Round", cells.value).equals(cells.value) & (abs(cells.value) < 2.0**63)
    ids = require(_class_ids(cells, fitted.classes_), is_label, "LabelBinarizer takes no gap and no fraction")
    if len(fitted.classes_) == 2:  # a third label in the batch would make the library give two columns
        ids = require(ids, ids >= 0, "a LabelBinarizer of two classes does not know this label")
    lit = np.arange(len(fitted.classes_))[int(len(fitted.classes_) == 2) :]
    is_on = op("Unsqueeze", ids, [1]).equals(lit)
    matrix = op("Where", is_on, np.int64(fitted.pos_label), np.int64(fitted.neg_label))
    return Sparse.of_matrix(matrix) if fitted.sparse_output else matrix


@converts(MultiLabelBinarizer, options="classes sparse_output")
def multi_label_binarizer(fitted: MultiLabelBinarizer, x: Table) -> Value | Sparse:
    lists, classes = x.column(0), fitted.classes_.tolist()
    if x.width != 1 or not lists.ragged:
        raise ExportError('it needs a column of lists, such as .str.split(",") gives')
    if any(isinstance(label, str) != (lists.dtype == "string") for label in classes):
        raise refuse_option("classes", classes, "they must be of the kind that the lists hold")
    lists = require(lists, ~is_gap(Cells(lists)), "MultiLabelBinarizer takes no gap in place of a list")
    ids = op("Lookup", lists, np.array(classes, object if lists.dtype == "string" else None), oov_position="last")
    matrix = op("MultiHot", ids, depth=len(classes)).cast("int64")
    return Sparse.of_matrix(matrix) if fitted.sparse_output else matrix
