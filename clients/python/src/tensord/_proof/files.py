"""Sends the sample as its library writes it, and compares with the features of what that library reads back.

A file has no dtypes, or not all of them, so what is read back gets the sample's again.
"""

import importlib
import importlib.util
import io
import json
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tensord._arrays.exact import Array, is_from
from tensord._arrays.libraries import Foreign
from tensord._descriptions import Declaration
from tensord._engine import Pipeline
from tensord._engine.native import native
from tensord._proof.compare import MismatchError, pairs_of
from tensord._proof.forms import Frame, has_gaps, is_gap, spread, take, with_columns
from tensord._proof.probes import Hints
from tensord._proof.subject import Subject, as_sample
from tensord._proof.target import Target
from tensord._values.places import pointer_keys
from tensord._values.request import Outputs
from tensord.errors import Rejection, TensordError

_ROWS = 200
_REFUSED_ROWS_ASKED = 8
_ANOTHER_GAP = "#N/A"


class File(NamedTuple):
    writer: str
    format: str
    content: bytes
    read_back: dict[str, list[Any]]  # the cells of each column


def _pandas_gap_words() -> set[str]:
    return set(importlib.import_module("pandas._libs.parsers").STR_NA_VALUES)


def words_kept_as_text(cells: Array, known: Iterable[object]) -> set[str]:
    """Those of read_csv's gap words that are values to a column of the sample, or among `known` to its fit."""
    texts = {cell for cell in cells.tolist() if isinstance(cell, str)} if cells.dtype == object else set()
    if "" in texts and has_gaps(cells):  # pandas writes both as an empty cell
        texts.remove("")
    return _pandas_gap_words() & (texts | {value for value in known if isinstance(value, str) and value})


def problems_with_files(subject: Subject, given: Foreign, pipeline: Pipeline, hints: Hints) -> list[str]:
    """`given` is the sample as the user gave it. Only a frame or a named Series is written."""
    is_polars = is_from(given, "polars", "DataFrame", "Series")
    if not (is_polars or is_from(given, "pandas", "DataFrame", "Series")):
        return []
    lone = None
    if not hasattr(given, "columns"):
        if given.name in (None, "") or not hints:
            return []
        lone, [hint] = given.name, hints.values()
        given, hints = given.to_frame(), {lone: hint}
    target = Target.in_process(pipeline)
    headings = _headings(target, hints)
    if headings is None:
        return []
    some = take(given, spread(range(len(given)), _ROWS))
    form = Frame(as_sample(some, subject))
    columns = [form.cells(label).tolist() for label in hints]
    some = take(some, [row for row, cells in enumerate(zip(*columns, strict=True)) if all(map(_survives, cells))])
    if is_polars and subject.runs_a_function:  # JSON has no NaN, and below any gap would be read back as a null
        some = some.fill_nan(None)
    rows = as_sample(some, subject).reset_index(drop=True)
    if is_polars:
        writers = _polars_writers(some.select(list(hints)).rename(headings))
    else:
        kept = {headings[label]: words_kept_as_text(Frame(given).cells(label), hints[label].values) for label in hints}
        writers = _pandas_writers(rows[list(hints)].set_axis(list(kept), axis=1), target, kept)
    for write in writers if len(rows) else ():
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                file = write()
            read_back = _in_place_of(rows, {label: file.read_back[headings[label]] for label in hints}, hints)
        except Exception:  # the library cannot write these columns so, or cannot read them again
            continue
        is_sample = _is_same_but_for_digits(read_back, rows)
        if problem := _problem(
            subject, pipeline, target, file, read_back if lone is None else read_back[lone], is_sample
        ):
            return [f"for the sample as {file.writer} writes it, {problem}"]
    return []


def _heading_of(declared: Declaration) -> str:
    return ".".join(pointer_keys(declared))


def _headings(target: Target, hints: Hints) -> dict[Any, str] | None:
    """Each column's name in a file, such as user.age. None if a flat table cannot say where the inputs lie."""
    paths = [pointer_keys(declared) for declared in target.inputs.values()]
    if len(set(paths)) < len(paths) or any(key == "*" or key.isdigit() for path in paths for key in path[1:]):
        return None
    by_label = {target.column_of(name): _heading_of(declared) for name, declared in target.inputs.items()}
    return {label: by_label.get(str(label), str(label)) for label in hints}


def _survives(cell: object) -> bool:
    """read_csv ends a text at NUL, and to_json rounds the largest floats to numbers that no float holds."""
    if isinstance(cell, float):
        return not 1e308 < abs(cell) < math.inf
    return not isinstance(cell, str) or "\0" not in cell


def _in_place_of(rows: Foreign, columns: dict[Any, list[Any]], hints: Hints) -> Foreign:
    form, replaced = Frame(rows), {}
    for label, hint in hints.items():
        gap, dtype, cells = form.gap(label, hint.gap), form.dtype(label), columns[label]
        if len(cells) != len(rows):
            raise ValueError("rows were lost")
        if dtype.kind in "mM":
            replaced[label] = _times_of(cells, dtype)
        elif dtype.kind == "f" and set(map(type, cells)) == {float}:
            replaced[label] = form.column_of(label, cells)
        else:
            replaced[label] = form.column_of(label, [gap if is_gap(cell) else cell for cell in cells])
    return with_columns(rows, range(len(rows)), replaced)


def _is_same_but_for_digits(read_back: Foreign, rows: Foreign) -> bool:
    """to_json keeps ten decimals of a float."""
    dtypes = rows.dtypes.tolist()
    if read_back.dtypes.tolist() != dtypes:
        return False
    floats = np.array([dtype == np.float64 for dtype in dtypes])
    ours, theirs = (frame.to_numpy(np.float64 if floats.all() else object) for frame in (read_back, rows))
    x, y = ours[:, floats].astype(np.float64), theirs[:, floats].astype(np.float64)
    if not np.allclose(x, y, rtol=1e-15, atol=1e-10, equal_nan=True) or np.any((x == 0) != (y == 0)):
        return False
    # Their text tells None from NaN, and a list from an array.
    return repr(ours[:, ~floats].tolist()) == repr(theirs[:, ~floats].tolist())


def _are_identical(one: Outputs, other: Outputs) -> bool:
    return all(
        isinstance(x, np.ndarray) and isinstance(y, np.ndarray) and np.array_equal(x, y, equal_nan=x.dtype.kind == "f")
        for x, y in ((one[name], other[name]) for name in other)
    )


def _times_of(cells: list[Any], dtype: Foreign) -> Foreign:
    pandas = importlib.import_module("pandas")
    kind = pandas.Timedelta if dtype.kind == "m" else pandas.Timestamp
    times = [None if is_gap(cell) else kind(cell) for cell in cells]
    if zone := getattr(dtype, "tz", None):
        times = [None if time is None else time.tz_convert(zone) for time in times]
    return pandas.Series(times, dtype=dtype)


def _cells_by_name(frame: Foreign) -> dict[str, list[Any]]:
    return dict(zip(frame.columns, frame.astype(object).to_numpy().T.tolist(), strict=True))


def _pandas_writers(frame: Foreign, target: Target, kept: dict[str, set[str]]) -> Iterator[Callable[[], File]]:
    pandas = importlib.import_module("pandas")
    texts = [_heading_of(declared) for declared in target.inputs.values() if declared["dtype"] == "string"]

    words = _pandas_gap_words()

    def csv(gap: str) -> File:
        content = frame.to_csv(na_rep=gap, index=len(frame.columns) == 1 and all(frame.columns)).encode()
        options = {
            "keep_default_na": False,
            "na_values": words if not any(kept.values()) else {name: words - kept[name] for name in frame},
        }
        back = pandas.read_csv(
            io.BytesIO(content), dtype=dict.fromkeys(texts, object), float_precision="round_trip", **options
        )
        return File("to_csv", "csv", content, _cells_by_name(back))

    def records() -> File:
        content = frame.to_json(orient="records", date_format="iso").encode()
        back = json.loads(content)  # read_json would make integers beside a null floats
        return File("to_json", "json", content, {name: [record[name] for record in back] for name in frame})

    def parquet() -> File:
        content = frame.to_parquet(engine="pyarrow")
        return File("to_parquet", "parquet", content, _cells_by_name(pandas.read_parquet(io.BytesIO(content))))

    # to_csv writes a list as Python does, and read_csv leaves that text.
    if not target.is_ragged:
        yield partial(csv, "")
        if frame.isna().to_numpy().any():
            yield partial(csv, _ANOTHER_GAP)
    yield records
    if importlib.util.find_spec("pyarrow"):
        yield parquet


def _polars_writers(frame: Foreign) -> Iterator[Callable[[], File]]:
    polars = importlib.import_module("polars")

    def written(format: str) -> File:
        # polars 1 cannot read JSON into categories.
        texts = {
            name: polars.String for name, dtype in frame.schema.items() if dtype in (polars.Categorical, polars.Enum)
        }
        schema = {**frame.schema, **texts} if format == "json" else frame.schema
        file = io.BytesIO()
        getattr(frame, f"write_{format}")(file)
        back = getattr(polars, f"read_{format}")(io.BytesIO(file.getvalue()), schema=schema)
        return File(f"write_{format}", format, file.getvalue(), back.to_dict(as_series=False))

    return (partial(written, format) for format in ("csv", "json", "parquet"))


def _run(pipeline: Pipeline, file: File) -> tuple[Outputs, list[Rejection]]:
    rejected: list[Rejection] = []
    if file.format == "csv":
        return native().run_csv(pipeline._loaded, file.content, rejected), rejected
    if file.format == "json":
        return native().run(pipeline._loaded, [], file.content, False, False, 0, rejected), rejected
    table = importlib.import_module("pyarrow.parquet").ParquetFile(io.BytesIO(file.content)).read(use_threads=False)
    outputs = pipeline.run(table, errors="skip")
    return outputs, outputs.pop("rejected")


def _problem(
    subject: Subject, pipeline: Pipeline, target: Target, file: File, read_back: Foreign, is_sample: bool
) -> str | None:
    """A row may be refused if it is as a frame too, which the rest of the proof holds against the library.

    So too if what is read back `is_sample`: the file then need only give what that frame gives.
    """
    try:
        outputs, rejected = _run(pipeline, file)
    except TensordError as error:
        return None if error.code == "too_large" else f"the pipeline refuses it: {error}"
    for problem in spread(rejected, _REFUSED_ROWS_ASKED):
        with suppress(TensordError):
            target.run(take(read_back, [problem["record"]]))
            return f"the pipeline refuses a row that it takes from a frame: {problem['error']}"
    accepted = sorted(set(range(len(read_back))) - {problem["record"] for problem in rejected})
    if not accepted:
        return None
    with suppress(TensordError):
        if is_sample and _are_identical(outputs, target.run(take(read_back, accepted))):
            return None
    try:
        result = subject.transform(take(read_back, accepted))
    except Exception as error:
        return f"the pipeline accepts rows on which the library raises {type(error).__name__}: {error}"
    try:
        differing = [pair.name for pair in pairs_of(outputs, result, target.metadata) if not pair.agrees()]
    except MismatchError as mismatch:
        return str(mismatch)
    return f"output {differing[0]} differs from the library's for what it reads back" if differing else None
