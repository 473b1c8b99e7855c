"""Exports, loads and runs, and compares with the library by means of its own, so that it does not lean on the proof."""

import copy
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse
import tensord


def case_name(value):
    """For `ids`: pytest's workers must agree on names, so a function's address is left out."""
    return re.sub(r" at 0x\w+", "", repr(value))


def exported(fitted, sample, **options):
    """The loaded pipeline."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "p.json")
        assert tensord.export(fitted, sample, path, **options).ok
        return tensord.load(path)


def features(pipeline, data):
    """A dense array, also for sparse outputs; or the outputs, if they have names of their own."""
    if isinstance(data, pd.Series):
        data = {"x" if data.name is None else data.name: data}
    elif not isinstance(data, pd.DataFrame) and not isinstance(data[0], dict):
        data = {"x": data}
    outputs = pipeline.run(data)
    if outputs.keys() != {"indices", "values"}:
        return outputs.get("features", outputs)
    indices, shape = outputs["indices"], (len(outputs["indices"]), pipeline.description["metadata"]["n_features"])
    parts = outputs["values"].values, indices.values, np.r_[0, np.cumsum(indices.lengths)]
    return scipy.sparse.csr_array(parts, shape).toarray()


def assert_alike(got, want, exact):
    want = want.toarray() if scipy.sparse.issparse(want) else np.asarray(want)
    if want.dtype.kind in "biuf":
        assert got.dtype == want.dtype
    elif got.dtype.kind in "biuf":
        want = want.astype(got.dtype)
    assert got.shape == want.shape
    if exact:
        np.testing.assert_array_equal(got, want)
    else:
        tolerance = 1e-6 if want.dtype == np.float32 else 1e-12
        np.testing.assert_allclose(got, want, tolerance, tolerance * np.abs(want[np.isfinite(want)]).max(initial=0))


def check(fitted, sample, data=None, exact=True, **options):
    """Compares on `data`, or else on the sample. Returns the pipeline."""
    data = sample if data is None else data
    pipeline = exported(fitted, sample, **options)
    transformer = fitted[:-1] if hasattr(fitted, "predict") and hasattr(fitted, "steps") else fitted
    want, got = getattr(transformer, "transform", transformer)(copy.deepcopy(data)), features(pipeline, data)
    if isinstance(want, dict):
        assert got.keys() == want.keys()
        for name in want:
            assert_alike(got[name], want[name], exact)
    else:
        assert_alike(got, want, exact)
    return pipeline


def verdict_on(source, function, tame, first_wrong_row):
    """One of "right", "wrong", "crashed" and "refused" for a generated function, and what to tell of it."""
    try:
        wrong = first_wrong_row(exported(function, tame))
    except tensord.ExportError as error:
        is_slip = error.reason.startswith("tracing raised")  # the function runs, so the tracer is at fault
        return "crashed" if is_slip else "refused", f"{source}\n{error}"
    except Exception as error:
        return "crashed", f"{source}\n{error!r}"
    return ("wrong", f"{source}\n{wrong}") if wrong else ("right", source)
