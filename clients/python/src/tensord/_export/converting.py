"""From what is exported to its graph's results; and the search for the step at which the two part ways."""

from collections.abc import Mapping
from contextvars import copy_context
from functools import partial
from typing import Any

import tensord._export.own_classes  # noqa: F401
from tensord._arrays.exact import is_from
from tensord._export.blocked import Blocked
from tensord._export.draft import Converted, Draft, Predicted, loaded
from tensord._export.functions import traced
from tensord._export.inputs import Records, first_rows, inputs_of
from tensord._export.models.registry import predictions
from tensord._export.registry import INSPECTOR, convert
from tensord._export.state import keep_uncalled
from tensord._graph import Graph, Table, Value
from tensord._proof import agrees
from tensord._proof.models import classes_of
from tensord._proof.parts import is_foreign, library_of, parts_of
from tensord._proof.subject import Subject
from tensord._trace.open_columns import check_fixed_by_fit, openness, placeholders
from tensord._trace.outputs import as_outputs, with_codes
from tensord.errors import ExportError


def comes_from(fitted: Any, package: str) -> bool:
    return any(library_of(kind) == package for kind in type(fitted).__mro__)


def converted(subject: Subject, sample: Any) -> tuple[Graph, Converted]:
    stores_zeros = _misses_absent_entries(subject.predictor)
    graph, result = _converted(subject, sample, stores_zeros)
    if graph.stores_zeros and not stores_zeros:  # a function calls such a model, which shows only after its features
        return _converted(subject, sample, stores_zeros=True)
    return graph, result


def _converted(subject: Subject, sample: Any, stores_zeros: bool) -> tuple[Graph, Converted]:
    graph = _graph_for(subject, stores_zeros)
    try:
        result = copy_context().run(_convert, subject, inputs_of(graph, sample, first_rows(sample)))
        if isinstance(result, Table) and placeholders(result):
            raise ExportError(openness(graph).refusal)
        return graph, result
    except ExportError:
        if not openness(graph).may_need_sample or not is_from(sample, "pandas", "DataFrame", "Series"):
            raise
    graph = _graph_for(subject, stores_zeros)
    openness(graph).sample_is_batch, subject.company = True, sample
    result = copy_context().run(_convert, subject, inputs_of(graph, sample, sample.reset_index(drop=True)))
    if subject.predictor is None:
        check_fixed_by_fit(graph)
    return graph, result


def _graph_for(subject: Subject, stores_zeros: bool) -> Graph:
    refuses_doubt = subject.predictor is not None or comes_from(subject.fitted, "sklearn")
    return Graph(refuses_doubt=refuses_doubt, stores_zeros=stores_zeros)


def _misses_absent_entries(predictor: Any) -> bool:
    """Whether it is, or holds, an XGBoost model to which 0 is a value."""
    parts = parts_of(predictor)
    is_booster = is_from(predictor, "xgboost", "Booster")
    return is_booster or any(is_from(part, "xgboost", "XGBModel") and part.missing != 0 for part in parts)


def _convert(subject: Subject, x: Table | Records) -> Converted:
    fitted = subject.fitted
    keep_uncalled(fitted, subject.predictor)
    if comes_from(fitted, "keras"):
        from tensord._export.keras import convert_keras

        if isinstance(x, Records):
            raise ExportError("give Keras' sample as a DataFrame, not as a list of dicts")
        result = convert_keras(fitted, x)
        return _as_prediction(result) if subject.methods else result
    if hasattr(fitted, "transform") and not subject.methods:
        table = convert(fitted, x)
        return as_outputs(table) if is_foreign(fitted) else with_codes(table, subject.categories)
    if subject.methods:
        with Blocked() as blocked:
            if hasattr(fitted, "transform"):
                x = blocked.past(partial(convert, fitted, x), fitted, x)
            values = blocked.attempt(
                partial(predictions, subject.predictor, x, subject.methods, subject.predictor_name)
            )
        assert values is not None
        features = with_codes(x, subject.categories) if "features" in subject.outputs and isinstance(x, Table) else None
        return Predicted(values, features, classes_of(subject.predictor))
    if callable(fitted):
        return as_outputs(traced(fitted, x))
    raise ExportError(f"{type(fitted).__name__} is no scikit-learn transformer, Keras layer or function")


def _as_prediction(result: Table | Value | Mapping[str, Value]) -> Predicted:
    if isinstance(result, Mapping):
        raise ExportError(f"this model names its own outputs, {', '.join(result)}: leave out outputs=")
    return Predicted({"predict": result.matrix() if isinstance(result, Table) else result}, None, None)


def _check_step(rows: Any, gaps: set[Any], table: Table) -> None:
    if not table.width or "string" in table.dtypes:
        return
    draft = Draft("step", table, dense=False)
    draft.allow_gaps(gaps)
    if not agrees(table.example, rows, loaded(draft.files())):
        raise ExportError("it differs")


def step_at_fault(subject: Subject, sample: Any, rows: Any, gaps: set[Any]) -> tuple[str, ...]:
    """Converts again with the rows that differ, comparing after each step. Empty if that shows nothing."""
    if subject.company is not None:  # the rows by themselves would give other columns
        return ()
    context = copy_context()
    context.run(INSPECTOR.set, partial(_check_step, rows, gaps))
    try:
        context.run(_convert, subject, inputs_of(Graph(), sample, rows))
    except ExportError as error:
        # Where the library raises and the pipeline did not, this stops at the step that raises.
        return error.steps
    return ()
