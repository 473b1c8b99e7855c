"""What is exported, as something to call: the library's own answer for some data."""

import copy
import importlib
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._proof.forms import SparseRows
from tensord._proof.keras_calls import call_keras, from_tensor, is_keras
from tensord._proof.models import FROM_POLARS, METHODS, call_model, methods_of, reads_categories, split_model
from tensord._proof.parts import is_foreign, parts_of
from tensord._proof.polars_rows import as_rows, collected, in_a_batch, is_polars, stands_for_polars
from tensord._proof.ties import tied_rows
from tensord.errors import ExportError

OUTPUTS = ("features", *METHODS)


class Predictions(dict[str, Any]):
    """A model's results by output."""

    def __init__(self, model: Any, features: Any, methods: Sequence[str]) -> None:
        super().__init__({method: call_model(model, method, _copy_of(features)) for method in methods})
        self._model, self._features = model, features

    def tied_rows(self, bound: float, leeway: Array | float, labels: Array | None = None) -> Array:
        with quietly():
            return tied_rows(self._model, _copy_of(self._features), bound, leeway, labels)


@dataclass
class Subject:
    fitted: Any  # without a last step that predicts; None for a bare model
    predictor: Any = None
    notes: list[str] = field(default_factory=list)
    outputs: tuple[str, ...] = ("features",)
    predictor_name: str = ""
    company: Any = None
    """Rows that go with every batch, for steps that need each category to be in it."""
    accepted_bases: set[str] = field(default_factory=set, init=False)
    """The repr of each made-up row that the library is known to accept, so that it is asked once."""

    @property
    def methods(self) -> list[str]:
        return [name for name in self.outputs if name != "features"]

    @property
    def model_name(self) -> str:
        """The class of the model, if some output is that model's."""
        return type(self.predictor).__name__ if self.predictor is not None and self.methods else ""

    def transform(self, data: Any) -> Any:
        """The library's result: the features, or with a model's outputs a dict of them all."""
        with quietly():
            features = self.model_input(data)
            if self.predictor is None and self.methods:  # Keras
                return features if isinstance(features, Mapping) else {"predict": features}
            if not self.methods:
                is_traced = not hasattr(self.fitted, "transform") or is_foreign(self.fitted)
                return _coded(_with_labels(features) if is_traced else features, self.categories)
            results = Predictions(self.predictor, features, self.methods)
            if "features" in self.outputs:
                results["features"] = _coded(_copy_of(features), self.categories)
            return results

    def model_input(self, data: Any) -> Any:
        """What the steps before the model give. They get a copy, since they may write into their input."""
        if isinstance(data, SparseRows):
            data = data.matrix
        if is_keras(self.fitted):
            return call_keras(self.fitted, data)
        with quietly():
            if self.fitted is None:
                return data
            transform = getattr(self.fitted, "transform", self.fitted)
            if stands_for_polars(data):
                return in_a_batch(transform, data)
            if self.company is None:
                return transform(_copy_of(data))
            both = sys.modules["pandas"].concat([data, self.company], ignore_index=True)
            return _first_rows(transform(both), len(data))

    @property
    def categories(self) -> Any:
        """Those that a last LightGBM step gives to the categorical columns, in order; or None."""
        return getattr(getattr(self.predictor, "booster_", self.predictor), "pandas_categorical", None)

    @cached_property
    def runs_a_function(self) -> bool:
        """If so, pandas may give integers for one batch and floats for another, which has a gap."""
        if not hasattr(self.fitted, "transform"):
            return self.fitted is not None and not is_keras(self.fitted)
        return any(
            is_foreign(part) or (is_from(part, "sklearn.preprocessing", "FunctionTransformer") and part.func)
            for part in parts_of(self.fitted)
        )


def _first_rows(result: Any, count: int) -> Any:
    if isinstance(result, Mapping):
        return {name: _first_rows(part, count) for name, part in result.items()}
    return result.tocsr()[:count] if hasattr(result, "tocsr") else getattr(result, "iloc", result)[:count]


def _encoders_in(fitted: Any) -> Iterator[Any]:
    if hasattr(fitted, "categories_") and hasattr(fitted, "feature_names_in_"):
        yield fitted
    for attribute in ("steps", "transformers_", "transformer_list"):
        for _, part, *_ in getattr(fitted, attribute, ()):
            yield from _encoders_in(part)


def _are_boxed_numbers(categories: Any) -> bool:
    return bool(categories.dtype == object) and all(type(category) in (int, float) for category in categories)


def _taking_pandas(fitted: Any) -> Any:
    """An encoder reads a polars frame with text in it as objects, and then fails on pandas' columns of numbers."""
    if not any(_are_boxed_numbers(each) for encoder in _encoders_in(fitted) for each in encoder.categories_):
        return fitted
    fitted = copy.deepcopy(fitted)
    for encoder in _encoders_in(fitted):
        encoder.categories_ = [np.array(x.tolist()) if _are_boxed_numbers(x) else x for x in encoder.categories_]
    return fitted


def subject_of(fitted: Any, data: Any = None, outputs: Sequence[str] | None = None) -> Subject:
    """`data` is what the user gave for it to transform."""
    steps, model, name = split_model(fitted)
    if steps is None and _counts_as_transformer(model, outputs):
        steps, model = model, None
    if is_polars(data) and not Subject(steps).runs_a_function:
        steps = _taking_pandas(steps)
    if model is None and not hasattr(steps, "transform") and not callable(steps):
        raise ExportError(f"{type(steps).__name__} is neither a transformer, a model, a Keras layer nor a function")
    subject = Subject(steps, model, predictor_name=name)
    if outputs is not None:
        subject.outputs = _checked_outputs(subject, outputs)
    elif steps is None:
        methods = methods_of(model)
        subject.outputs = tuple([method for method in methods if method.startswith("predict")] or methods)
    elif model is not None:
        subject.notes.append(
            f"The last step, {name} ({type(model).__name__}), predicts: it is left out. "
            f'outputs=["{methods_of(model)[0]}"] exports it too.'
        )
    return subject


def _counts_as_transformer(model: Any, outputs: Sequence[str] | None) -> bool:
    """Of a bare model that also transforms. A selector such as RFE predicts only as a convenience."""
    if outputs is None:
        return hasattr(model, "get_support")
    return hasattr(model, "transform") and list(outputs) == ["features"]


def _checked_outputs(subject: Subject, outputs: Sequence[str]) -> tuple[str, ...]:
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    offered = ["features"] * (subject.fitted is not None) + methods_of(subject.predictor)
    if is_keras(subject.fitted):
        offered = ["predict"] if "predict" in names else ["features"]
    kind = type(subject.fitted if subject.predictor is None else subject.predictor).__name__
    for name in names:
        if name not in OUTPUTS:
            raise ExportError(f"outputs has {name!r}, but an output is one of {', '.join(OUTPUTS)}")
        if name not in offered:
            lack = "has no steps before it" if name == "features" else "has no such method"
            raise ExportError(f"outputs has {name!r}, but this {kind} {lack}; it gives {', '.join(offered)}")
    if not names:
        raise ExportError(f"outputs is empty; this {kind} gives {', '.join(offered)}")
    return tuple(dict.fromkeys(names))


def _from_polars(sample: Any, keeps_categories: bool) -> Any:
    """A polars frame as pandas, with None for a null text: scikit-learn reads that there, and to_pandas gives NaN."""
    frame = sample.to_pandas()
    texts = ["String"] if keeps_categories else ["String", "Categorical", "Enum"]
    for column in sample.iter_columns():
        if is_from(column.dtype, "polars", *texts):
            frame[column.name] = frame[column.name].astype(object).where(frame[column.name].notna(), None)
    frame.attrs[FROM_POLARS] = True
    return frame


def as_sample(data: Any, subject: Subject | None = None) -> Any:
    """The data as a pandas DataFrame or Series, an array, a list or SparseRows, if it is another form of one."""
    if is_polars(data) and subject and subject.runs_a_function:
        return as_rows(data)
    data = collected(data)
    if is_from(data, "scipy.sparse", "sparray", "spmatrix") and data.ndim == 2:
        matrix = data.tocsr(copy=True)
        matrix.sum_duplicates()
        return SparseRows(matrix)
    if is_from(data, "polars", "DataFrame"):
        return _from_polars(data, bool(subject and subject.fitted is None and reads_categories(subject.predictor)))
    if is_from(data, "polars", "Series") or is_from(data, "pyarrow", "Table", "RecordBatch"):
        return data.to_pandas()
    if isinstance(data, Mapping):
        return importlib.import_module("pandas").DataFrame({name: _as_column(cells) for name, cells in data.items()})
    if is_from(data, "tensorflow", "Tensor", "RaggedTensor"):
        return from_tensor(data).tolist() if is_from(data, "tensorflow", "RaggedTensor") else from_tensor(data)
    return list(data) if isinstance(data, (tuple, Iterator)) else data


def _as_column(cells: Any) -> Any:
    cells = as_sample(cells)
    if not isinstance(cells, np.ndarray) or cells.ndim < 2:
        return cells
    return cells[:, 0] if cells.shape[1:] == (1,) else cells.tolist()


def _with_labels(result: Any) -> Any:
    """A frame with text and anything else gives an output for each column, and there a category is its label."""
    if not is_from(result, "pandas", "DataFrame"):
        return result
    categories = {i: dtype.categories for i, dtype in enumerate(result.dtypes) if dtype.name == "category"}
    if not categories:
        return result
    columns = [categories.get(i, column) for i, (_, column) in enumerate(result.items())]
    are_texts = [cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells) for cells in columns]
    if any(are_texts) and not (all(are_texts) and len(categories) == len(columns)):
        for i, own in categories.items():
            if not is_from(own, "pandas", "IntervalIndex"):
                result.isetitem(i, result.iloc[:, i].astype(object))
    return result


def _coded(result: Any, categories: Any = None) -> Any:
    """With codes for each categorical column, and NaN for an unknown category, as LightGBM reads it."""
    if isinstance(result, Mapping):
        return {name: _coded(column) for name, column in result.items()}
    if is_from(result, "pandas", "Series") and result.dtype.name == "category":
        codes = (result if categories is None else result.cat.set_categories(categories)).cat.codes
        return codes.astype(np.float64).where(codes >= 0)
    if is_from(result, "pandas", "DataFrame"):
        remaining = list(categories or ())
        for i in [i for i, dtype in enumerate(result.dtypes) if dtype.name == "category"]:
            result.isetitem(i, _coded(result.iloc[:, i], remaining.pop(0) if remaining else None))
    return result


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="ignore"), _without_workers():
        warnings.resetwarnings()  # scikit-learn sets each filter again for each branch
        warnings.simplefilter("ignore")
        yield


def _without_workers() -> Any:
    """With `n_jobs`, each of the proof's many small calls would wait for other processes."""
    joblib = sys.modules.get("joblib")
    return joblib.parallel_config(backend="sequential") if joblib else nullcontext()


def _copy_of(data: Any) -> Any:
    if isinstance(data, list):
        return [copy.copy(row) for row in data]
    return data.copy(order="K") if isinstance(data, np.ndarray) else copy.deepcopy(data)
