"""A fitted model as something to call, whichever library it is from."""

import functools
import importlib
from typing import Any

import numpy as np

from tensord._arrays.exact import is_from
from tensord._proof.parts import library_of
from tensord.errors import ExportError

METHODS = ("predict", "predict_proba", "decision_function", "score_samples")
FROM_POLARS = "tensord_from_polars"  # in the attrs of a pandas frame that stands for a polars one


def is_from_polars(data: Any) -> bool:
    return FROM_POLARS in getattr(data, "attrs", ())


def for_xgboost(data: Any) -> Any:
    """XGBoost reads polars as Arrow, where it spells categories beyond ASCII otherwise than in pandas."""
    if is_from_polars(data) and any(dtype.name == "category" for dtype in data.dtypes):
        return importlib.import_module("pyarrow").Table.from_pandas(data, preserve_index=False, nthreads=1)
    return data


def reads_categories(model: Any) -> bool:
    """Whether it hands its input to XGBoost as it is, which takes no text but that of a categorical column."""
    parts = [model, *model.get_params().values()] if hasattr(model, "get_params") else [model]
    has_steps = any(is_from(part, "sklearn.pipeline", "Pipeline") for part in parts)
    return not has_steps and any(is_from(part, "xgboost", "Booster", "XGBModel") for part in parts)


def call_model(model: Any, method: str, data: Any) -> Any:
    """A list of probabilities for each target becomes [B,T,C], so that a record has its own."""
    if is_from(model, "xgboost", "Booster", "XGBModel"):
        data = for_xgboost(data)
    if is_from(model, "xgboost", "Booster"):
        data = importlib.import_module("xgboost").DMatrix(data, enable_categorical=True)
    answer = getattr(model, method)(data)
    is_by_target = method == "predict_proba" and isinstance(answer, list) and library_of(type(model)) == "sklearn"
    return np.stack(answer, axis=1) if is_by_target and len({each.shape for each in answer}) == 1 else answer


def methods_of(model: Any) -> list[str]:
    return [method for method in METHODS if hasattr(model, method)]


def classes_of(model: Any) -> list[Any] | None:
    """In the order of the columns of its scores. A model with several targets has a list for each."""
    classes = getattr(model, "classes_", None)
    return [_plain(label) for label in classes] or None if isinstance(classes, (list, np.ndarray)) else None


def _plain(label: Any) -> Any:
    if isinstance(label, (list, np.ndarray)):
        return [_plain(each) for each in label]
    return label.item() if isinstance(label, np.generic) else label


def _only_delegates(fitted: Any, module: str, name: str) -> bool:
    """Whether it is of that class, and has no way of its own to predict."""
    own = [kind for kind in type(fitted).__mro__ if library_of(kind) not in ("sklearn", "imblearn")]
    return is_from(fitted, module, name) and not any(method in vars(kind) for kind in own for method in METHODS)


def best_of(fitted: Any) -> Any:
    """A search counts as the estimator that it chose."""
    while _only_delegates(fitted, "sklearn.model_selection._search", "BaseSearchCV"):
        if not hasattr(fitted, "best_estimator_"):
            raise ExportError(f"{type(fitted).__name__} has no best_estimator_: fit it, with refit=True")
        fitted = fitted.best_estimator_
    return fitted


def _pipeline_of(steps: list[tuple[str, Any]]) -> Any:
    if not steps:
        return None
    pipeline = importlib.import_module("sklearn.pipeline").Pipeline(steps)
    # A Pipeline asks its last step, and a user's class seldom shows that it is fitted. Each step still checks itself.
    pipeline.__sklearn_is_fitted__ = functools.partial(bool, True)
    return pipeline


def split_model(fitted: Any, name: str = "") -> tuple[Any, Any, str]:
    """The steps before the model, the model, and its name in a Pipeline. Either of the first two may be None."""
    fitted = best_of(fitted)
    if not _only_delegates(fitted, "sklearn.pipeline", "Pipeline"):
        is_model = methods_of(fitted) and (hasattr(fitted, "predict") or not hasattr(fitted, "transform"))
        return (None, fitted, name) if is_model and not is_from(fitted, "keras", "Layer") else (fitted, None, "")
    if library_of(type(fitted)) == "imblearn" or (
        is_from(fitted, "imblearn.pipeline", "Pipeline") and methods_of(fitted)
    ):
        # Samplers work only in a fit.
        fitted = _pipeline_of([(name, step) for name, step in fitted.steps if not hasattr(step, "fit_resample")])
        if fitted is None:
            raise ExportError("this Pipeline has only samplers, which do nothing to a record")
    *before, (last_name, last) = fitted.steps
    inner, model, name = split_model(last, last_name)
    if model is None and inner is last:
        return fitted, None, ""
    return _pipeline_of(before if inner is None else [*before, (last_name, inner)]), model, name
