"""Converts a fitted object, proves the result against the library, and only then writes it."""

import os
import re
from collections.abc import Mapping, Sequence
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any

from tensord._arrays.exact import is_from
from tensord._export.draft import Converted, Draft, Predicted, loaded
from tensord._export.functions import traced
from tensord._export.inputs import Records, first_rows, inputs_of
from tensord._export.magnifying import check_drift
from tensord._export.models.registry import predictions
from tensord._export.reading import csv_library
from tensord._export.registry import INSPECTOR, convert
from tensord._export.saving import save
from tensord._graph import Graph, Input, Table, Value
from tensord._proof import agrees, prove
from tensord._proof.files import problems_with_files
from tensord._proof.models import classes_of
from tensord._proof.probes import accepts_gaps
from tensord._proof.report import Report
from tensord._proof.subject import Subject, as_sample, subject_of
from tensord._trace.outputs import as_outputs, with_codes
from tensord.errors import ExportError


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
    if is_from(sample, "polars", "DataFrame", "Series") and subject.runs_a_function:
        raise ExportError(
            "a function is traced as pandas code, and polars treats nulls and arithmetic in other ways. "
            "If the function is meant for pandas, give sample.to_pandas()"
        )
    given, sample = sample, as_sample(sample)
    graph = Graph(refuses_doubt=subject.predictor is not None or _comes_from(subject.fitted, "sklearn"))
    result = copy_context().run(_convert, subject, inputs_of(graph, sample, first_rows(sample)))

    features = result.features if isinstance(result, Predicted) else result
    if dense and isinstance(features, Table) and features.is_sparse and _misses_absent_entries(subject.predictor):
        raise ExportError(
            "XGBoost was fitted on sparse features, where an absent entry is missing to it, and not 0: "
            "leave out dense=True, or fit it on dense features"
        )
    draft = Draft(path.stem, result, dense)
    draft.name_features(_feature_names(subject.fitted, features))
    gaps = accepts_gaps(subject, sample, draft.hints)
    draft.allow_gaps(gaps)
    draft.read_as(sample, csv_library(given))
    user_keys = _checked_keys(inputs or {}, graph)
    draft.add_keys(user_keys)

    pipeline = loaded(draft.files())
    proof = prove(subject, sample, pipeline, draft.hints, user_keys, draft.snaps())
    if proof.report.ok:
        proof.report.problems += problems_with_files(subject, given, pipeline, draft.hints)
    if not proof.report.ok:
        steps = () if proof.counterexample is None else _step_at_fault(subject, sample, proof.counterexample, gaps)
        raise ExportError(f"tensord's result differs from the library's, so nothing is written\n{proof.report}", steps)
    if graph.refuses_doubt and not subject.methods:
        check_drift(draft, sample, proof.between_edges)
    files = draft.files(example=proof.example, checks=proof.checks)
    loaded(files)  # which runs the checks
    save(path, files)
    return proof.report


def _comes_from(fitted: Any, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(fitted).__mro__)


def _misses_absent_entries(predictor: Any) -> bool:
    """Whether it is, or holds, an XGBoost model to which 0 is a value."""
    parts = [predictor, *predictor.get_params().values()] if hasattr(predictor, "get_params") else []
    return any(is_from(part, "xgboost", "XGBModel") and part.missing != 0 for part in parts)


def _convert(subject: Subject, x: Table | Records) -> Converted:
    fitted = subject.fitted
    if _comes_from(fitted, "keras"):
        from tensord._export.keras import convert_keras

        if isinstance(x, Records):
            raise ExportError("give Keras' sample as a DataFrame, not as a list of dicts")
        result = convert_keras(fitted, x)
        return _as_prediction(result) if subject.methods else result
    if _comes_from(fitted, "sklearn"):
        import tensord._export.sklearn  # noqa: F401

        x = convert(fitted, x)
        if not subject.methods:
            return with_codes(x, subject.categories)
    if subject.methods:
        values = predictions(subject.predictor, x, subject.methods, subject.predictor_name)
        features = with_codes(x, subject.categories) if "features" in subject.outputs and isinstance(x, Table) else None
        return Predicted(values, features, classes_of(subject.predictor))
    if callable(fitted):
        return as_outputs(traced(fitted, x))
    raise ExportError(f"{type(fitted).__name__} is no scikit-learn transformer, Keras layer or function")


def _as_prediction(result: Table | Value | Mapping[str, Value]) -> Predicted:
    if isinstance(result, Mapping):
        raise ExportError(f"this model names its own outputs, {', '.join(result)}: leave out outputs=")
    return Predicted({"predict": result.matrix() if isinstance(result, Table) else result}, None, None)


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


def _check_step(rows: Any, gaps: set[Any], table: Table) -> None:
    if not table.width or "string" in table.dtypes:
        return
    draft = Draft("step", table, dense=False)
    draft.allow_gaps(gaps)
    if not agrees(table.example, rows, loaded(draft.files())):
        raise ExportError("it differs")


def _step_at_fault(subject: Subject, sample: Any, rows: Any, gaps: set[Any]) -> tuple[str, ...]:
    """Converts again with the rows that differ, comparing after each step. Empty if that shows nothing."""
    context = copy_context()
    context.run(INSPECTOR.set, partial(_check_step, rows, gaps))
    try:
        context.run(_convert, subject, inputs_of(Graph(), sample, rows))
    except ExportError as error:
        # Where the library raises and the pipeline did not, this stops at the step that raises.
        return error.steps
    return ()
