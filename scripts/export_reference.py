#!/usr/bin/env python3
# mypy: disable-error-code="import-not-found, import-untyped"
"""Writes docs/exportable.md from the exporter in build/. Run it with the Python of build/venv.

The converters of large libraries are read from their source, so that the page is the same without those libraries.
"""

import ast
import importlib
import inspect
import sys
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

Rows = Mapping[str, Iterable[str]]

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/exportable.md"
EXPORT = ROOT / "clients/python/src/tensord/_export"
OWNERS = {
    **{"Row": "A row", "RowValues": "A row's `values` or `dropna()`", "Series": "A constant Series"},
    **{"generic": "A NumPy scalar", "number": "A NumPy number", "CharacterProperty": "A `unicodedata.category`"},
}
HEAD = """\
# What can be exported

<!-- Generated from the exporter's tables by scripts/export_reference.py. -->

[Export](export.md), [Models](models.md) and [Functions](functions.md) have the rules and the limits. A call that is
listed here may still be refused for one of its arguments, and the error then names that.
"""


def section(title: str, introduction: str, rows: Rows) -> str:
    lines = [f"## {title}", "", introduction, "", "| Of | Names |", "|---|---|"]
    for subject, names in rows.items():
        listed = [f"`{name}`".replace("|", "\\|") for name in sorted(set(names), key=lambda name: (name.lower(), name))]
        if not listed:
            raise LookupError(f"{title} has nothing for {subject}: has its table moved?")
        lines.append(f"| {subject} | {', '.join(listed)} |")
    return "\n".join([*lines, ""])


def grouped(pairs: Iterable[tuple[str, str]]) -> Rows:
    rows: dict[str, list[str]] = {}
    for owner, name in sorted(pairs, key=lambda pair: pair[0].lower()):
        if owner != "tensord":  # its own helpers
            rows.setdefault(OWNERS.get(owner, f"`{owner}`"), []).append("[]" if name == "__getitem__" else name)
    return rows


def answered(stand_in: object, real: object) -> set[str]:
    """The public names of the library's object that its stand-in does more with than refuse."""
    from tensord import ExportError

    names = set()
    for name in [name for name in dir(type(real)) if not name.startswith("_")]:
        try:
            member = getattr(stand_in, name)
        except (ExportError, AttributeError):
            continue
        if not (inspect.isroutine(member) and only_refuses(member)):
            names.add(name)
    return names


def only_refuses(function: object) -> bool:
    return "NoReturn" in str(getattr(function, "__annotations__", {}).get("return"))


def tables() -> tuple[Rows, Rows]:
    """NumPy's and SciPy's calls, and pandas'."""
    from tensord._export.inputs import inputs_of
    from tensord._graph import Graph, Table
    from tensord._trace import (
        arithmetic,
        columnwise,
        numpy_calls,
        pandas_calls,
        row_statistics,
        sparse_calls,
        whole_days,
    )
    from tensord._trace.frame import Frame
    from tensord._trace.stand_in import NUMPY_CALLS

    real = pd.DataFrame({"n": [1.0], "s": ["a"], "t": pd.to_datetime(["2020-01-01"]), "d": pd.to_timedelta(["1s"])})
    real["c"] = real.s.astype("category")
    table = inputs_of(Graph(), real, real)
    assert isinstance(table, Table)
    frame = Frame(real, table)
    along_rows = {*columnwise.REDUCTIONS, *row_statistics.STATISTICS}
    ufuncs = {*arithmetic._FORMULAS, *arithmetic._LOGIC, *arithmetic._BITS, *arithmetic._SHIFTS}
    in_numpy = {
        "Ufuncs, and their operators": [name for name in ufuncs if hasattr(np, name)],
        "`numpy`": [
            *(f"{'linalg.' * ('linalg' in f.__module__)}{f.__name__}" for f in NUMPY_CALLS),
            *numpy_calls.SWAPS,
            *(f.__name__ for f in whole_days._CALLS),
        ],
        "An array": answered(frame[["n"]].to_numpy(), np.zeros(0)),
        "`scipy.special`": [name for name in ufuncs if not hasattr(np, name)],
        "`scipy.sparse`": sparse_calls._CALLS,
    }
    in_pandas = {
        "`pandas`": [name for name, call in pandas_calls.SWAPS.items() if not only_refuses(call)],
        "A DataFrame": answered(frame, real) - along_rows,
        "A DataFrame, along `axis=1`": along_rows,
        "A Series": answered(frame["n"], real.n),
        "`.str`": answered(frame["s"].str, real.s.str),
        "`.dt` of times": answered(frame["t"].dt, real.t.dt),
        "`.dt` of durations": answered(frame["d"].dt, real.d.dt),
        "`.cat`": answered(frame["c"].cat, real.c.cat),
    }
    return in_numpy, in_pandas


def per_value() -> Rows:
    from tensord._trace.per_value import calls

    for module in "library", "dicts":  # each adds to the tables as it is imported
        importlib.import_module(f"tensord._trace.per_value.{module}")
    members = [
        (kind.__name__, name) for (kind, name), entries in {**calls.METHODS, **calls.ATTRIBUTES}.items() if entries
    ]
    return grouped([*members, *(place_of(function) for function, entries in calls.FUNCTIONS.items() if entries)])


def place_of(function: object) -> tuple[str, str]:
    """Its class or package, and its name."""
    owner, name = getattr(function, "__self__", None), str(getattr(function, "__name__", function))
    if isinstance(owner, type):
        return owner.__name__, name
    module = "numpy" if isinstance(function, np.ufunc) else str(getattr(function, "__module__", "builtins"))
    return module.partition(".")[0].lstrip("_"), name


def polars() -> Rows:
    from tensord._polars import traced_names

    titles = {"frames": "A DataFrame or a LazyFrame", "expressions": "An expression", "pl": "`polars`"}
    return {titles.get(space, f"`.{space}`"): names for space, names in traced_names().items()}


def scikit_learn() -> tuple[Rows, Rows]:
    """Transformers, and models."""
    from sklearn.base import BaseEstimator
    from tensord._export.models.registry import MODELS, register_models
    from tensord._export.registry import CONVERTERS

    importlib.import_module("tensord._export.sklearn")
    register_models(BaseEstimator())

    def by_module(kinds: Iterable[type]) -> Rows:
        places = [(kind.__module__.split("."), kind.__name__) for kind in kinds if not kind.__name__.startswith("_")]
        return grouped((path[1], name) for path, name in places if path[0] == "sklearn")

    return by_module(CONVERTERS), by_module(kind for kind in MODELS if predicts(kind))


def predicts(kind: type) -> bool:
    """The table of models also has the transformers whose `inverse_transform` is traced."""
    return any(hasattr(kind, method) for method in ("predict", "score_samples", "decision_function"))


def registered(folder: str, decorator: str) -> list[str]:
    """The classes that the source in this folder passes to the decorator."""
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in (EXPORT / folder).glob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    given = [argument for call in calls if ast.unparse(call.func) == decorator for argument in call.args]
    return [ast.unparse(argument).rpartition(".")[2] for argument in given]


def category_encoders() -> list[str]:
    tree = ast.parse((EXPORT / "category_encoders/__init__.py").read_text(encoding="utf-8"))
    values = {ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}
    return [f"{name}Encoder" for name in ast.literal_eval(values["_ENCODERS"]).split()]


def page() -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some of pandas' names are deprecated
        (in_numpy, in_pandas), (transformers, models) = tables(), scikit_learn()
    boosters = {
        name: registered(f"predictors/{name.lower()}", "predicts") for name in ("LightGBM", "XGBoost", "CatBoost")
    }
    layers = [name for name in registered("keras", "converts") if not name.startswith("TFD")]  # FeatureSpace's own
    others = {"Keras": layers, **boosters, "category_encoders": category_encoders()}
    sections = [
        section("scikit-learn's transformers", "Each has a converter.", transformers),
        section("scikit-learn's models", "[`outputs=`](models.md#outputs) chooses among their methods.", models),
        section("Other libraries", "Any other class with a `transform` is traced, as a function is.", others),
        section("NumPy and SciPy", "A call must keep the rows apart, so `sum` and its kin need `axis=1`.", in_numpy),
        section(
            "pandas", "What would look across rows, such as `cumsum`, `diff` or `ffill`, needs `axis=1`.", in_pandas
        ),
        section("Python on one value or row", "In `apply`, `map` and `numpy.vectorize`.", per_value()),
        section("polars", "Eager or lazy.", polars()),
    ]
    return "\n".join([HEAD, *sections])


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "build/python"))
    PAGE.write_text(page(), encoding="utf-8")
