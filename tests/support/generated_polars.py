"""Exports a generated polars function on tame rows, and compares it with polars on hostile ones."""

import linecache
import math
import tempfile
import warnings
from pathlib import Path

import polars as pl
import tensord

from tests.support.polars_grammar import NAMES, hostile_rows, source_of, tame_rows

_REFUSALS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OverflowError)


def _is_same(got, want, bound):
    """A null in an output is NaN."""
    if want is None or want != want:
        return got != got
    return got == want or (bound > 0 and math.isclose(got, want, rel_tol=bound, abs_tol=bound))


def first_wrong_row(function, pipeline, rows, bound=0):
    """Each row goes twice, since polars divides a lone row in another way than a batch."""
    outputs = pipeline.run(rows, errors="skip")
    rejected = {problem["record"] for problem in outputs["rejected"]}
    accepted = rows[[i for i in range(len(rows)) if i not in rejected]]
    try:
        wanted = function(pl.DataFrame(accepted.rows() * 2, rows.schema, orient="row")).to_series().to_list()
    except _REFUSALS as error:
        return f"polars refuses a row that the pipeline accepts: {error}"
    for i, (got, want) in enumerate(zip(outputs["features"].ravel().tolist(), wanted, strict=False)):
        if not _is_same(got, want, bound):
            return f"{accepted.row(i, named=True)} gives {got!r}, and polars {want!r}"
    return None


def _valid_case(seed):
    """The first function from this seed that polars itself takes."""
    for attempt in range(100):
        source = source_of(seed * 100 + attempt)
        name = f"<polars function {seed}.{attempt}>"
        linecache.cache[name] = len(source), None, [source], name  # as a notebook does, for map_elements
        function = eval(compile(source, name, "eval"), NAMES)
        try:
            function(tame_rows(source))
        except _REFUSALS:
            continue
        return source, function
    raise AssertionError("the grammar gives no valid function")


def outcome(seed):
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        warnings.simplefilter("ignore")
        source, function = _valid_case(seed)
        path = Path(folder) / "generated.json"
        try:
            report = tensord.export(function, tame_rows(source), path)
            bound = 0 if not report.approximate else 1e-5 if '"h"' in source or "Float32" in source else 1e-11
            wrong = first_wrong_row(function, tensord.load(path), hostile_rows(source, seed), bound)
        except tensord.ExportError as error:
            return "refused", f"{source}: {error}"
        except Exception as error:
            return "crashed", f"{source}: {error!r}"
    return ("wrong", f"{source}: {wrong}") if wrong else ("right", "")
