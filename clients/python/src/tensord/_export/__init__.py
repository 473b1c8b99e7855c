"""Converts a fitted object, proves the result against the library, and only then writes it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tensord._engine import Pipeline
from tensord._export.converting import comes_from, converted, step_at_fault
from tensord._export.draft import Converted, Draft, Predicted, loaded
from tensord._export.magnifying import check_drift, with_leeway
from tensord._export.models.alone import prove_alone
from tensord._export.ranges import add_ranges
from tensord._export.reading import csv_library
from tensord._export.saving import save
from tensord._graph import Graph, Input, Table
from tensord._proof import Proof, prove
from tensord._proof.files import problems_with_files
from tensord._proof.forms import SparseRows
from tensord._proof.probes import accepts_gaps
from tensord._proof.report import Report
from tensord._proof.subject import Subject, as_sample, subject_of
from tensord.errors import ExportError

_DIFFERS = "tensord's result differs from the library's, so nothing is written"


def export(
    fitted: Any,
    sample: Any,
    path: str | os.PathLike[str],
    *,
    outputs: Sequence[str] | None = None,
    dense: bool = False,
    inputs: Mapping[str, Mapping[str, Any]] | None = None,
) -> Report:
    """Writes a pipeline that gives what `fitted` gives, or raises ExportError and touches no file.

    `fitted` is a scikit-learn transformer or Pipeline, a model, a Keras layer or model, or a function; `sample` is
    what one would pass to it. `outputs` has any of features, predict, predict_proba, decision_function and
    score_samples. With `dense`, sparse features are written as [B,K]. `inputs` adds keys to the declarations of
    columns, as in {"user.age": {"from": "/user/age"}}.
    """
    path = Path(path)
    if not re.fullmatch(r"[A-Za-z0-9_-][A-Za-z0-9_.-]*\.json", path.name):
        raise ExportError(f"the file must be NAME.json, with letters, digits, _, - and . in NAME, not {path.name!r}")
    subject = subject_of(fitted, sample, outputs)
    whole = _Candidate.of(subject, sample, path.stem, dense, inputs or {})
    probes = _prove_features(subject, sample, inputs or {}) if subject.model_name else 0
    pipeline, proof = whole.proved()
    if subject.model_name:
        alone = prove_alone(subject, proof.accepted_rows)
        if not alone.ok:
            raise ExportError(f"on the library's own features, {_DIFFERS}\n{alone}", (subject.model_name,))
        proof.report.probes += probes + alone.probes
    proof.report.problems += problems_with_files(subject, sample, pipeline, whole.draft.hints)
    if not proof.report.ok:
        raise ExportError(f"{_DIFFERS}\n{proof.report}")
    checks, example = proof.checks_and_example()
    if not isinstance(whole.sample, SparseRows):  # whose inputs mix all columns
        add_ranges(whole.draft, whole.sample, whole.user_keys)
    files = whole.draft.files(example=example, checks=checks)
    loaded(files)  # which runs the checks
    save(path, files)
    return proof.report


@dataclass
class _Candidate:
    """A pipeline that is yet to be proved."""

    subject: Subject
    sample: Any
    graph: Graph
    draft: Draft
    gaps: set[Any]
    user_keys: dict[str, Mapping[str, Any]]

    @staticmethod
    def of(
        subject: Subject, given: Any, name: str, dense: bool, inputs: Mapping[str, Mapping[str, Any]]
    ) -> "_Candidate":
        sample = as_sample(given, subject)
        graph, result = converted(subject, sample)
        features = result.features if isinstance(result, Predicted) else result
        stores_zeros = isinstance(features, Table) and features.is_sparse and graph.stores_zeros
        if dense and stores_zeros:
            raise ExportError(
                "XGBoost was fitted on sparse features, where an absent entry is missing to it, and not 0: "
                "leave out dense=True, or fit it on dense features"
            )
        draft = Draft(name, result, dense)
        draft.name_features(_feature_names(subject.fitted, features))
        if (
            "decision_function" in subject.methods
            and getattr(subject.predictor, "decision_function_shape", "") == "ovo"
        ):
            draft.metadata["decision_function_shape"] = "ovo"  # a column for each pair of classes
        if stores_zeros:
            draft.metadata["stores_zeros"] = True
        if graph.varies_with_batch:
            draft.metadata["varies_with_batch"] = True
        gaps = set() if isinstance(sample, SparseRows) else accepts_gaps(subject, sample, draft.hints)
        draft.allow_gaps(gaps)
        draft.read_as(sample, csv_library(given))
        user_keys = _checked_keys(inputs, graph)
        draft.add_keys(user_keys)
        return _Candidate(subject, sample, graph, draft, gaps, user_keys)

    def proved(self, feeds_model: bool = False) -> tuple[Pipeline, Proof]:
        """Raises ExportError if it differs from the library. Features that no caller sees get a model's leeway."""
        subject, sample, draft = self.subject, self.sample, self.draft
        has_model = self.graph.has_model or comes_from(subject.fitted, "keras")
        drifts = with_leeway(draft, sample) if has_model or feeds_model else None
        pipeline = loaded(draft.files())
        proof = prove(subject, sample, pipeline, draft.hints, self.user_keys, draft.snaps(), drifts)
        if not proof.report.ok:
            rows = proof.counterexample
            steps = () if rows is None else step_at_fault(subject, sample, rows, self.gaps)
            model = (subject.model_name,) if subject.model_name else ()
            raise ExportError(f"{_DIFFERS}\n{proof.report}", steps or model)
        if self.graph.refuses_doubt and not has_model:
            check_drift(draft, sample, proof.between_edges, feeds_model)
        return pipeline, proof


def _prove_features(subject: Subject, given: Any, inputs: Mapping[str, Mapping[str, Any]]) -> int:
    """A model hides most errors in its features, and then makes a large one of the next. Returns the probes' count."""
    if subject.fitted is None:
        return 0
    try:
        features = _Candidate.of(replace(subject, outputs=("features",)), given, "features", False, inputs)
    except ExportError:  # the steps have been converted, so it is only that no one tensor holds their columns
        return 0
    return features.proved(feeds_model=True)[1].report.probes


def _feature_names(fitted: Any, result: Converted | None) -> Any:
    try:
        return fitted.get_feature_names_out()
    except (AttributeError, ValueError):  # it has none, or one of its steps has none
        return result.names if isinstance(result, Table) else None


def _checked_keys(keys_by_column: Mapping[str, Mapping[str, Any]], graph: Graph) -> dict[str, Mapping[str, Any]]:
    labels = [value.origin.label for value in graph.inputs if isinstance(value.origin, Input)]
    for label in keys_by_column:
        if str(label) not in labels:
            raise ExportError(f"inputs names {label!r}, but the sample's columns are {', '.join(labels)}")
    return {str(label): keys for label, keys in keys_by_column.items()}
