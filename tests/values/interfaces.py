"""Each way to give a pipeline its values.

To add one, write a function under @interface. It takes a Bench and a Case, and returns the rows of the output, or
raises TensordError. It raises CannotSay if its format has no way to hold the case's values.
"""

import csv
import ctypes
import datetime as dt
import io
import json
import math
import struct
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from tensord import Client, TensordError
from tensord._backfill.run import backfill
from tensord._backfill.source import BackfillError

from tests.support.arrow_bodies import FILE, STREAM, written
from tests.support.program import BINARY
from tests.support.server import Server
from tests.values.cases import BARE, FIELDS, NAN_VALUE, OWN_TEXT, RECORDS, TABLE, TYPES, ZONED_ITEMS

INTERFACES = {}


class Bench(NamedTuple):
    folder: Path
    server: Server
    client: Client
    pipelines: dict
    scratch: Path
    output: str = "x"


class CannotSay(Exception):
    pass


def interface(name, *lacks):
    def register(function):
        def checked(bench, case):
            if case.needs.intersection(lacks):
                raise CannotSay
            return function(bench, case)

        INTERFACES[name] = checked
        return function

    return register


# The values in each form, written here with no help from the package.


def records(case):
    return [dict(zip(case.columns, row, strict=True)) for row in zip(*case.columns.values(), strict=True)]


def json_text(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{json_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(json_text, value)) + "]"
    if isinstance(value, Decimal) or (isinstance(value, float) and math.isfinite(value)):
        return str(Decimal(value))  # every digit
    if isinstance(value, dt.timedelta):
        return f'"{"-" * (value.days < 0)}PT{abs(value.total_seconds())}S"'
    return json.dumps(value.isoformat() if isinstance(value, dt.date) else value)


def json_lines(case):
    return "".join(json_text(record) + "\n" for record in records(case)).encode()


def csv_text(case):
    def cell(value):
        return value if value is None or isinstance(value, str) else json_text(value).strip('"')

    text = io.StringIO()
    csv.writer(text).writerows([case.columns, *(map(cell, record.values()) for record in records(case))])
    return text.getvalue().encode()


def arrow_table(case):
    def column(values):
        if len({type(value) for value in values} - {type(None)}) > 1:
            raise CannotSay
        return pa.array(values, pa.uint64() if 2**64 - 1 in values else None)

    return pa.table({label: column(values) for label, values in case.columns.items()})


def pandas_frame(case):
    """In the dtypes that pandas would choose, but for one that holds integers beside a null."""
    return arrow_table(case).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get, integer_object_nulls=True)


def long_pandas_frame(case):
    """A column of Arrow's own, and enough rows, send a frame through Arrow."""
    return pd.concat([pandas_frame(case)] * 40).assign(unread=lambda frame: pd.Categorical(["a"] * len(frame)))


FORMS = {
    "dict": (lambda case: case.columns, [FIELDS, RECORDS]),
    "dict of NumPy's objects": (
        lambda case: {k: np.fromiter(v, object) for k, v in case.columns.items()},
        [FIELDS, RECORDS],
    ),
    "dict of Arrow's arrays": (
        lambda case: dict(zip(case.columns, arrow_table(case).columns, strict=True)),
        [FIELDS, RECORDS, BARE],
    ),
    "records": (records, [TABLE]),
    "records, many": (lambda case: records(case) * 40, [TABLE]),
    "pandas": (pandas_frame, [NAN_VALUE, RECORDS, ZONED_ITEMS]),
    "long pandas": (long_pandas_frame, [NAN_VALUE, RECORDS, ZONED_ITEMS]),
    "pandas' objects": (lambda case: pd.DataFrame(case.columns, dtype=object), [NAN_VALUE, RECORDS]),
    "polars": (lambda case: pl.from_arrow(arrow_table(case)), [RECORDS]),
    "Arrow": (arrow_table, [RECORDS]),
}


def first_rows(case, rows):
    """Of a form that repeats them."""
    return rows[: len(records(case))]


def run(form, bench, case):
    return first_rows(case, bench.pipelines[case.pipeline].run(form(case))[bench.output].tolist())


def client(form, bench, case):
    return first_rows(case, bench.client.pipeline(case.pipeline, form(case))[bench.output].tolist())


def transform(form, bench, case):
    return first_rows(case, bench.pipelines[case.pipeline].transform(form(case))[bench.output].to_pylist())


for form_name, (make, lacking) in FORMS.items():
    for call in [run, client] if form_name.startswith(("dict", "records")) else [run, client, transform]:
        interface(f"{call.__name__}, {form_name}", *lacking)(partial(call, make))


# HTTP


def body_of(reply):
    if reply.status != 200:
        problem = reply.json()
        raise TensordError(problem["error"], problem["code"], record=problem.get("record"))
    return reply.json()


def posted(bench, case, body, content_type="application/json"):
    reply = bench.server.post(f"/v1/pipelines/{case.pipeline}", body, content_type, "application/json")
    output = body_of(reply)["outputs"][bench.output]
    return np.array(output["data"], np.float32).tolist() if output["dtype"] == "float32" else output["data"]


interface("JSON columns", FIELDS, RECORDS, OWN_TEXT)(
    lambda bench, case: posted(bench, case, json_text({"inputs": case.columns}).encode())
)
interface("JSON records", TABLE, OWN_TEXT)(lambda bench, case: posted(bench, case, json_text(records(case)).encode()))
interface("JSON Lines", TABLE, OWN_TEXT)(
    lambda bench, case: posted(bench, case, json_lines(case), "application/x-ndjson")
)
interface("CSV", TYPES, NAN_VALUE, RECORDS, OWN_TEXT)(
    lambda bench, case: posted(bench, case, csv_text(case), "text/csv")
)
interface("Arrow stream, a row in each batch", RECORDS)(
    lambda bench, case: posted(bench, case, written(arrow_table(case).to_batches(1)), STREAM)
)
interface("Arrow file", RECORDS)(
    lambda bench, case: posted(bench, case, written([arrow_table(case)], pa.ipc.new_file, compression="lz4"), FILE)
)

DATATYPES = {"bool": "BOOL", "int64": "INT64", "uint64": "UINT64", "double": "FP64", "string": "BYTES"}


def protocol_tensors(case):
    """Each tensor's name, datatype and flat values. A column of lists is two tensors."""
    for label, column in zip(case.columns, arrow_table(case).columns, strict=True):
        values = column.combine_chunks()
        if pa.types.is_list(values.type) and not values.null_count and case.pipeline != "pair":
            yield f"{label}.lengths", "INT64", [len(row) for row in values]
            values = values.flatten()
        # In a float tensor's data, null is how JSON spells NaN.
        if str(values.type) not in DATATYPES or (values.null_count and values.type == pa.float64()):
            raise CannotSay
        yield label, DATATYPES[str(values.type)], values.to_pylist()


def inferred(bench, case, inputs, tail=b""):
    text = json_text({"inputs": inputs}).encode()
    headers = {"Inference-Header-Content-Length": str(len(text))}
    reply = bench.server.request("POST", f"/v2/models/{case.pipeline}/infer", text + tail, headers)
    values, *lengths = (x for x in body_of(reply)["outputs"] if x["name"].partition(".")[0] == bench.output)
    rows = np.array(values["data"], np.float32 if values["datatype"] == "FP32" else object).reshape(values["shape"])
    return [row.tolist() for row in np.split(rows, np.cumsum(lengths[0]["data"])[:-1])] if lengths else rows.tolist()


@interface("/v2 JSON", FIELDS, RECORDS, BARE)
def protocol_json(bench, case):
    tensors = protocol_tensors(case)
    return inferred(bench, case, [{"name": n, "datatype": t, "shape": [len(v)], "data": v} for n, t, v in tensors])


@interface("/v2 binary", FIELDS, RECORDS, BARE)
def protocol_binary(bench, case):
    inputs, tail = [], b""
    for name, datatype, values in protocol_tensors(case):
        if None in values:
            raise CannotSay
        if datatype == "BYTES":
            raw = b"".join(struct.pack("<I", len(text.encode())) + text.encode() for text in values)
        else:
            raw = np.array(values, {"BOOL": "?", "INT64": "<i8", "UINT64": "<u8", "FP64": "<f8"}[datatype]).tobytes()
        sized = {"binary_data_size": len(raw)}
        inputs.append({"name": name, "datatype": datatype, "shape": [len(values)], "parameters": sized})
        tail += raw
    return inferred(bench, case, inputs, tail)


# Back-fills


def backfilled(extension, write, bench, case):
    source, target, rejects = (bench.scratch / name for name in (f"in.{extension}", "out.parquet", "bad.jsonl"))
    write(case, source)
    try:
        backfill(bench.pipelines[case.pipeline], source, target, [], rejects)
    except BackfillError as error:  # it is about the whole file, and only for people
        raise TensordError(str(error), "invalid_argument") from error
    for bad in map(json.loads, rejects.read_text().splitlines()):
        raise TensordError(bad["error"], bad["code"], record=bad["row"])
    return pq.read_table(target)[bench.output].to_pylist()


interface("back-fill, CSV", TYPES, NAN_VALUE, RECORDS, OWN_TEXT)(
    partial(backfilled, "csv", lambda c, path: path.write_bytes(csv_text(c)))
)
interface("back-fill, JSON Lines", RECORDS, OWN_TEXT)(
    partial(backfilled, "jsonl", lambda case, path: path.write_bytes(json_lines(case)))
)
interface("back-fill, Parquet", RECORDS)(
    partial(backfilled, "parquet", lambda c, path: pq.write_table(arrow_table(c), path))
)


# The C library


class LibraryError(ctypes.Structure):
    _fields_ = (
        ("message", ctypes.c_char * 1008),
        ("step", ctypes.c_int64),
        ("line", ctypes.c_int64),
        ("code", ctypes.c_char * 32),
        ("place", ctypes.c_char * 256),
        ("record", ctypes.c_int64),
    )


@interface("C library", RECORDS)
def c_library(bench, case):
    (batch,) = arrow_table(case).to_batches()
    library, error = ctypes.CDLL(BINARY.parent / "libtensord.so"), LibraryError()
    library.tensord_load.restype = ctypes.c_void_p
    pipeline = ctypes.c_void_p(library.tensord_load(bytes(bench.folder / f"{case.pipeline}.json"), None))
    schema, array, result_schema, result = ((ctypes.c_int64 * 10)() for _ in range(4))  # room for Arrow's structs
    batch._export_to_c(ctypes.addressof(array), ctypes.addressof(schema))
    failed = library.tensord_run(pipeline, schema, array, None, result_schema, result, ctypes.byref(error))
    library.tensord_free(pipeline)
    pa.RecordBatch._import_from_c(ctypes.addressof(array), ctypes.addressof(schema))  # to release them
    if failed:
        raise TensordError(
            error.message.decode(), error.code.decode(), record=None if error.record < 0 else error.record
        )
    return pa.RecordBatch._import_from_c(ctypes.addressof(result), ctypes.addressof(result_schema))[
        bench.output
    ].to_pylist()
