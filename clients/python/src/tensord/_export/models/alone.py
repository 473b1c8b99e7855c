"""Proves a model by itself, on the library's own features. There a probe can be put exactly on a threshold."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._export.draft import Draft, Predicted, loaded
from tensord._export.features import as_inputs, as_rows
from tensord._export.inputs import Records
from tensord._export.magnifying import with_leeway
from tensord._export.models.reaching import Reach
from tensord._export.models.registry import predictions
from tensord._graph import Input, Table, Value, ops
from tensord._graph.chains import Chains
from tensord._graph.splits import Splits
from tensord._graph.value import Step, needed_steps
from tensord._proof.forms import SparseRows, spread, take
from tensord._proof.models import classes_of, methods_of
from tensord._proof.report import Report
from tensord._proof.subject import Subject
from tensord._proof.target import Target
from tensord._proof.trial import Trial
from tensord.errors import ExportError

_ROWS = 2000
# What the probes of one kind may cost. These count work and not seconds, so that every machine tries the same rows.
_MOST_NODES = 20_000
_MOST_WALKS = 2_000_000  # of a row down a tree
_MOST_CELLS = 2_000_000


def prove_alone(subject: Subject, sample: Any) -> Report:
    """`sample` has only rows that the library accepts."""
    features = as_rows(subject.model_input(take(sample, spread(range(len(sample)), _ROWS))))
    x = as_inputs(features)
    if isinstance(x, Records):  # only a wrapper of pipelines reads these, and the proof of the whole has tried it
        return Report()
    values = predictions(subject.predictor, x, subject.methods, subject.predictor_name)
    trees = [(step, splits) for step in needed_steps(values.values()) if (splits := Splits.of(step))]
    scoring = [method for method in methods_of(subject.predictor) if method != "predict"]
    if trees and scoring and list(values) == ["predict"]:  # a label hides most wrong leaves
        with suppress(ExportError):
            values |= predictions(subject.predictor, x, scoring[:1], subject.predictor_name)

    draft = _draft(Predicted(values, None, classes_of(subject.predictor)), _gapless_categories(subject, features))
    drifts = with_leeway(draft, features)
    alone = replace(subject, fitted=None, outputs=tuple(values), notes=[])
    trial = Trial(alone, Target.in_process(loaded(draft.files())), drifts=drifts)
    trial.try_rows(features)
    if trees and trial.report.ok and x.width and not x.is_vector:
        for reach in _reaches(trees, x, trial.accepted_rows):
            trial.try_made_rows(reach.at_thresholds(), "a probe beside a threshold")
            for rows in filter(trial.library_accepts_some, reach.with_gaps()):
                trial.try_made_rows(rows, "a probe with a gap at a split")
    return trial.report


def _gapless_categories(subject: Subject, features: Any) -> list[Any]:
    """The categorical columns in which the library refuses a gap. A probe makes one of any code that they lack."""
    if not is_from(features, "pandas", "DataFrame"):
        return []
    labels = []
    for label in [label for label, dtype in features.dtypes.items() if dtype.name == "category"]:
        row = features.head(1).copy()
        row[label] = row[label].mask([True])
        try:
            replace(subject, fitted=None).transform(row)
        except Exception:
            labels.append(label)
    return labels


def _draft(result: Predicted, gapless: Iterable[Any] = ()) -> Draft:
    draft = Draft("model", result, dense=False)
    draft.allow_gaps(set(draft.hints) - set(gapless))
    return draft


def _reaches(trees: list[tuple[Step, Splits]], x: Table, features: Any) -> list[Reach]:
    ends = {f"ends{i}": _last_nodes(step, splits) for i, (step, splits) in enumerate(trees)}
    walks = sum(value.shape[0] for value in ends.values())
    features = take(features, spread(range(len(features)), max(_MOST_WALKS // walks, 1)))
    leaves = Target.in_process(loaded(_draft(Predicted(ends, None, None)).files())).run(features)
    width = features.matrix.nnz // len(features) + 1 if isinstance(features, SparseRows) else x.width
    most = max(min(_MOST_NODES, _MOST_WALKS // walks, _MOST_CELLS // width) // len(trees), 1)
    labels = list(features.columns) if is_from(features, "pandas", "DataFrame") else range(x.width)
    positions, chains = {} if x.is_sparse else {label: i for i, label in enumerate(labels)}, Chains()
    reaches = [
        Reach(splits, _columns(splits, x.width, positions, chains), features, np.asarray(leaves[name]), most)
        for name, (_, splits) in zip(ends, trees, strict=True)
    ]
    return [reach for reach in reaches if len(reach.nodes)]


def _last_nodes(step: Step, splits: Splits) -> Value:
    """[B,T]: the node at which each tree ends."""
    children = splits.children.copy()
    children[splits.features < 0, 1] = np.flatnonzero(splits.features < 0)
    return ops(step.op, 2, **(step.operands | {"children": children}), **step.args)[1]


def _columns(splits: Splits, width: int, positions: dict[Any, int], chains: Chains) -> Array:
    """For each node, the column of the features that it reads, or -1. A converter may have moved the columns."""
    read, by_node = np.unique(splits.features, return_inverse=True)
    columns = np.where(read < width, read, -1)
    for i in np.flatnonzero(read >= 0) if positions and not splits.x.ragged else ():
        value, position = chains.chain((splits.x, int(read[i])))[0]
        if isinstance(value.origin, Input):
            columns[i] = positions[value.origin.sources[position].label]
    return np.asarray(columns[by_node])
