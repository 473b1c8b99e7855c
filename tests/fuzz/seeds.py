"""Writes first inputs for each target into FOLDER/TARGET/corpus, from the operators' and pipelines' examples."""

import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import safetensors.numpy

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = "".join(page.read_text() for page in sorted(ROOT.glob("docs/operators/*.md")))
EXAMPLES = re.findall(r"/v1/ops/(\w+) -d '(.*)'", REFERENCE)
DTYPES = ["int8", "uint64", "float16", "float32"]


def flat_arrays(inputs):
    for name, value in inputs.items():
        data = value["data"] if isinstance(value, dict) else value
        try:
            array = np.array(data)
            yield name, array.astype(float) if array.dtype == object else array
        except ValueError:
            yield name, np.array([item for row in data for item in row])
            yield f"{name}.lengths", np.array([len(row) for row in data])


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def part(name, content):
    return b'--b\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n' % (name.encode(), content)


def csv_seeds():
    tables = [
        'f,d,i,b,s\n1.5,-2e3,7,true,"a ""b""\nc"\nNA,, ? ,0,é\n0.12345678,1.0,-9,False,text\n',
        ',tags,pair,any\n0,"[""a"",null]","[1,2]",3\n1,[],,4\n',
        'user,events\n"{""age"":3}","[{""id"":1}]"\n,\n',
        "\ufeffsep=;\nTitle\n\n F ,user.age,other,\n1,2,3,\n",
        "i\n1\n\n2",
    ]
    for table in tables:
        for text in table, table.replace(",", ";").replace("\n", "\r\n"), table.replace(",", "\t"):
            yield "csv", text.encode()


def arrow_columns():
    texts, pairs, numbers = ["é", None, "longer than a view holds"], [[1, 2], None, [3, 4]], [1, None, 300]
    for kind in pa.string(), pa.large_binary(), pa.string_view():
        yield "s", pa.array(texts, kind)
    for kind in pa.list_(pa.int8()), pa.large_list_view(pa.float32()), pa.list_(pa.int64(), 2):
        yield "pair", pa.array(pairs, kind)
    for kind in pa.uint16(), pa.decimal128(9, 2), pa.timestamp("ms", "UTC"), pa.date32(), pa.duration("s"):
        yield "i", pa.array(numbers, kind)
    yield "b", pa.array([True, None, False])
    yield "f", pa.nulls(3)
    yield "s", pa.array([bytes(16), None, b"a" * 16], pa.uuid())
    yield "tags", pa.array([texts[::2], None, []], pa.large_list(pa.string_view()))
    yield "user", pa.array([{"age": 1}, None, {"age": None}])
    yield "events", pa.array([[{"id": 1}], [], None])
    yield "any", pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(12).reshape(3, 2, 2))
    yield "other", pa.UnionArray.from_sparse(pa.array([0, 0, 0], pa.int8()), [pa.array(numbers)])


def arrow_seeds():
    for name, column in arrow_columns():
        plain = [pa.record_batch({name: part, "key": part}) for part in (column, column[1:])]
        forms = [(plain, pa.ipc.new_stream, codec) for codec in (None, "lz4", "zstd")]
        forms.append((plain, pa.ipc.new_file, None))
        if not isinstance(column, pa.ExtensionArray):
            growing = [pa.DictionaryArray.from_arrays([end - 1, None], column[:end]) for end in (1, 2, 3, 1)]
            forms.append(([pa.record_batch({name: part, "key": part}) for part in growing], pa.ipc.new_stream, None))
        for batches, new, codec in forms:
            sink, options = io.BytesIO(), pa.ipc.IpcWriteOptions(compression=codec, emit_dictionary_deltas=True)
            with new(sink, batches[0].schema, options=options) as writer:
                for batch in batches:
                    writer.write(batch)
            yield "arrow", sink.getvalue()


def protocol_seeds(op, args, arrays):
    datatypes = {"b": "BOOL", "i": "INT64", "f": "FP64", "U": "BYTES"}
    for binary in False, True:
        inputs, tail = [], b""
        for name, array in arrays.items():
            raw = array.tobytes()
            if array.dtype.kind == "U":
                raw = b"".join(len(text).to_bytes(4, "little") + text for text in map(str.encode, array.flat))
            form = {"parameters": {"binary_data_size": len(raw)}} if binary else {"data": array.ravel().tolist()}
            inputs.append({"name": name, "datatype": datatypes[array.dtype.kind], "shape": array.shape} | form)
            tail += raw * binary
        outputs = [{"name": "output", "parameters": {"binary_data": binary}}]
        text = json.dumps({"id": "1", "parameters": args, "inputs": inputs, "outputs": outputs})
        yield "protocol", f"{len(text)}\n/v2/models/{op}/infer\n{text}".encode() + tail


def operator_seeds(op, text):
    example = json.loads(text)
    args, inputs = example.get("args", {}), example.get("inputs", {})
    arrays, path = dict(flat_arrays(inputs)), f"/v1/ops/{op}"
    pairs = args | dict(list(inputs.items())[1:])
    query = path + "?" + "&".join(f"{key}={json.dumps(value).strip(chr(34))}" for key, value in pairs.items())
    yield "query", query.encode()
    yield "json", f"{path}\n{text}".encode()
    step = {"op": op, "inputs": {name: name for name in inputs}, "args": args, "outputs": ["out"]}
    yield "json", b"/v1/run\n" + json.dumps({"inputs": inputs, "steps": [step], "outputs": ["out"]}).encode()
    for dtype in DTYPES:
        typed = {n: {"dtype": dtype, "shape": a.shape, "data": a.ravel().tolist()} for n, a in arrays.items()}
        yield "json", f"{path}\n{json.dumps({'args': args, 'inputs': typed})}".encode()
    parts = [part(name, npy(array)) for name, array in arrays.items()] + [part("args", json.dumps(args).encode())]
    yield "multipart", f"{path}\n".encode() + b"".join(parts) + b"--b--"
    for array in list(arrays.values())[:1]:
        for variant in array, array.T, array.astype(array.dtype.newbyteorder(">")):
            yield "npy", f"{query}\n".encode() + npy(variant)
    if all(array.dtype.kind != "U" for array in arrays.values()):
        yield "safetensors", b"/v1/run\n" + safetensors.numpy.save(arrays, {"op": op, "args": json.dumps(args)})
    yield from protocol_seeds(op, args, arrays)
    declared = {
        name: {
            "dtype": "string" if array.dtype.kind == "U" else array.dtype.name,
            "ragged": f"{name}.lengths" in arrays,
        }
        for name, array in arrays.items()
        if name in inputs
    }
    yield (
        "pipeline",
        pipeline({"format": 1, "inputs": declared, "steps": [step], "outputs": ["out"]}, {"inputs": inputs}),
    )


def pipeline(file, request):
    return json.dumps(file).encode() + b"\0/v1/pipelines/p\n" + json.dumps(request).encode()


def record_seeds():
    events = [{"id": 1, "at": [0.5, 2]}, {"at": None}, None]
    records = [
        {"user": {"age": 25.5, "home": {"city": "é"}}, "events": events, "any": [[1, None]], "flag": "true"},
        {"user": {"age": "?", "home": None}, "events": [], "any": []},
        {"user.age": -999, "events": None, "flag": float("nan")},
    ]
    split = {"data": [[1, events], [None, []]], "columns": ["user.age", "events"], "index": [0, 1]}
    columns = {"age": [1, None], "ids": [[1, None], None], "flag": {"dtype": "int8", "data": [1, 0]}}
    bodies = [records, records[0], {"dataframe_split": split}, {"inputs": columns}]
    bodies += [{key: records} for key in ("records", "instances", "dataframe_records")]
    for text in [*map(json.dumps, bodies), "\n".join(map(json.dumps, records))]:
        for name in "strict", "lax":
            yield "records", f"/v1/pipelines/{name}\n{text}".encode()


def time_seeds():
    yield "time", b"\n\n2024-02-29"
    yield "time", b"\n\n1969-12-31T23:59:59.123456789+05:30"
    yield "time", b"America/New_York\n\n2024-11-03 01:30"
    yield "time", b"Europe/Dublin\n%a %d %b %y %I:%M:%S.%f %p\nSun 31 Mar 24 01:30:00.5 AM"
    yield "time", b"UTC\n%Y-%j %H%%%z\n2024-366 23%-0330"
    yield "time", b"\n%A %B %d%Z\nMonday May 5GMT"


def pattern_seeds():
    for pattern in r"[\pL\pN_]{2,}", r"[^[:alpha:]\]]+", r"(\w+) (é|b)?", r"(?i)\bA*?$", r"x*|\B", r"(?m)^.{1,3}\C":
        yield "patterns", f"{pattern}\0<\\0>\0Aa é_1 ]b\nΣ\u0301 日本".encode()


def extraction_seeds():
    document = json.dumps({"id": 7, "": {"a/b": {"~": 'é"\n😀'}}, "l": [None, "2.5", 1e-3, True, float("nan")]})
    for pointer in "", "/id", "/id/0", "//a~1b/~0", *(f"/l/{index}" for index in range(6)):
        yield "json_extract", f"{pointer}\n{document}".encode()
    for text in "/?q=caf%C3%A9+au%2Blait", "%zz%4 100%", "%e2%82é%FF%00", "%F0%9F%98%80%ED%A0%80%F4%90":
        yield "url_decode", text.encode()


def tree_seeds():
    rng = np.random.default_rng(0)
    for trees, splits, shapes, form in (1, 1, 5, 0), (7, 60, 5, 0), (5, 40, 14, 3), (4, 90, 9, 5), (1, 300, 5, 0):
        nodes = np.zeros((trees + 2 * splits, 6), np.uint8)
        for byte, low, high in (0, 1, 5), (1, 1, 200), (2, 0, 8), (5, 1, 80):
            nodes[:splits, byte] = rng.integers(low, high, splits) * (2 if byte == 5 else 1)
        nodes[splits:, 3] = rng.integers(16, size=trees + splits)
        yield "trees", bytes([trees, shapes, 0 if shapes == 5 else 5, form]) + nodes.tobytes()


def seeds():
    yield from tree_seeds()
    yield from extraction_seeds()
    yield from time_seeds()
    yield from pattern_seeds()
    yield from record_seeds()
    yield from csv_seeds()
    yield from arrow_seeds()
    for op, text in EXAMPLES:
        yield from operator_seeds(op, text)
    for path in (ROOT / "config/pipelines").glob("*.json"):
        file = json.loads(path.read_text())
        yield "pipeline", pipeline(file, file["example"])


for number, (target, content) in enumerate(seeds()):
    corpus = Path(sys.argv[1], target, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    (corpus / f"seed{number}").write_bytes(content)
