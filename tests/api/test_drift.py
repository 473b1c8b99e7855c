"""The counts of records, unknown keys and values out of range, by the input's name."""

import json
import re

import numpy as np
import pyarrow as pa
import pytest

from tests.support.arrow_bodies import STREAM, written
from tests.support.formats import JSON, NPY, SAFETENSORS, to_npy, to_safetensors
from tests.support.metrics import counts_by_input, scrape
from tests.support.pipelines import step, write_pipeline
from tests.support.program import tensord
from tests.support.server import Server

WORD = {"dtype": "string", "shape": [-1]}
STACK = step("Stack", "a b c", "m", axis=1)
# Of five records, a has 1 unknown word, b 2 and c 4.
WORDS = {"a": list("?xxyy"), "b": list("??xyx"), "c": list("????x")}
EACH = {"a": 1, "b": 2, "c": 4}
KEYS = {
    "one_input": ([step("StringStrip", "b", "keys")], {}, {"b": 2}),
    "stacked": ([step("Stack", "a b c", "keys", axis=-1)], {}, EACH),
    "twice": ([step("Stack", "a c a", "keys", axis=1)], {}, {"a": 2, "c": 4}),
    "along_records": ([step("Stack", "a b c", "keys", axis=0)], {}, {None: 7}),
    "crossed": ([step("StringConcat", "a b", "ab"), step("Stack", "ab c", "keys", axis=1)], {}, {None: 5, "c": 4}),
    "imputed": ([STACK, step("Equal", "m empty", "gap"), step("Where", "gap known_word m", "keys")], {}, EACH),
    "picked": ([STACK, step("Gather", "m last", "keys", axis=1)], {}, {"c": 4}),
    "reordered": ([STACK, step("Gather", "m order", "keys", axis=1)], {}, {"c": 4, "a": 1}),
    "joined": ([STACK, step("Stack", "b", "n", axis=1), step("Concat", "n m", "keys", axis=1)], {}, EACH | {"b": 4}),
    "transposed": ([STACK, step("Transpose", "m", "keys")], {}, {None: 7}),
    "three_axes": (
        [step("Stack", "a a", "m", axis=1), step("Stack", "c c", "n", axis=1), step("Stack", "m n", "keys", axis=1)],
        {},
        {"a": 2, "c": 8},
    ),
    **{
        name: ([step("Stack", "a b c", "keys", axis=1)], args, EACH)
        for name, args in {
            "buckets": {"num_oov": 5, "mask_value": ""},
            "last": {"num_oov": 3, "oov_position": "last"},
            "own_default": {"num_oov": 0, "default_value": -1},
            "default_of_a_known_key": {"num_oov": 0, "default_value": 0},
        }.items()
    },
}
DTYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)] + ["float16", "float32", "float64"]
RANGES = {
    **{dtype: ({"dtype": dtype, "range": [10, 20]}, [9, 10, 15, 20, 21, 127] * 20, 60) for dtype in DTYPES},
    "exact": ({"dtype": "int64", "range": [0, 2**53]}, [2**53, 2**53 + 1], 1),
    "rounded_alike": ({"dtype": "float32", "range": [0.1, 0.7]}, [0.1, 0.7], 0),
    "gaps": ({"dtype": "float64", "range": [1, 2], "missing": [-9]}, [None, "NaN", -9, "Infinity"], 1),
    "open_end": ({"dtype": "float64", "range": [0, "Infinity"]}, [1e300, -1], 1),
    "default": ({"dtype": "int64", "range": [1, 2], "default": -1, "missing": [7]}, [None, 7, 3], 1),
    "lists": (
        {"dtype": "int64", "ragged": True, "range": [1, 2], "default": [8, 9, 8], "item_default": 0},
        [None, [1, None, 3], [], [4, 5]],
        3,
    ),
    "times": (
        {"dtype": "int64", "unit": "s", "range": [1_600_000_000, 1_800_000_000]},
        ["2025-03-04T05:06:07Z", 1_741_064_767, 1_741_064_767_000, -(2**63)],
        1,
    ),
}
AGES = [30, 5_000_000_000, 120, -1, 0]
AGE_BODIES = {
    "records": (JSON, {"records": [{"age": age} for age in AGES]}),
    "columns": (JSON, {"inputs": {"age": AGES}}),
    "lines": ("application/x-ndjson", "\n".join(json.dumps({"age": age}) for age in AGES)),
    "csv": ("text/csv", "\n".join(map(str, ["age", *AGES]))),
    "npy": (NPY, to_npy(np.array(AGES))),
    "safetensors": (SAFETENSORS, to_safetensors({"age": np.array(AGES)})),
    "arrow": (STREAM, written(pa.table({"age": AGES}).to_batches(2))),
    "v2": (JSON, {"inputs": [{"name": "age", "datatype": "INT64", "shape": [5], "data": AGES}]}),
}
SECRET = {"dtype": "int64", "range": [-31337, 271828]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drift")
    constants = {"known": ["x", "y"], "empty": "", "known_word": "x", "last": -1, "order": [2, 0]}
    for name, (steps, args, _) in KEYS.items():
        steps = [*steps, step("Lookup", "keys known", "ids", **args)]
        write_pipeline(
            folder, name, inputs=dict.fromkeys("abc", WORD), constants=constants, steps=steps, outputs=["ids"]
        )
    for name, (declaration, _, _) in RANGES.items():
        write_pipeline(folder, name, row_wise=True, inputs={"x": declaration}, steps=[], outputs=["x"])
    for name in AGE_BODIES:
        age = {"dtype": "int64", "shape": [-1], "range": [0, 120]}
        write_pipeline(folder, name, row_wise=True, inputs={"age": age}, steps=[], outputs=["age"])
    write_pipeline(folder, "secret", inputs={"x": SECRET}, steps=[], outputs=["x"])
    write_pipeline(
        folder,
        "people",
        row_wise=True,
        inputs={"age": {"dtype": "int64", "shape": [-1], "range": [0, 120]}, "a": WORD, "b": WORD, "text": WORD},
        constants={"known": ["x"]},
        steps=[step("Stack", "a b", "m", axis=1), step("Lookup", "m known", "ids"), step("ParseNumber", "text", "n")],
        outputs=["ids", "n", "age"],
    )
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with Server("--pipelines", folder) as server:
        yield server


@pytest.mark.parametrize("name", KEYS)
def test_unknown_keys_count_for_the_input_that_they_came_from(served, name):
    served.post(f"/v1/pipelines/{name}", {"inputs": WORDS}).ok()
    assert counts_by_input(served, "out_of_vocabulary_total", name) == KEYS[name][2]
    assert counts_by_input(served, "records_total", name) == {None: 5}


@pytest.mark.parametrize("name", RANGES)
def test_values_out_of_range_are_served_and_counted(served, name):
    _, values, outside = RANGES[name]
    served.post(f"/v1/pipelines/{name}", {"records": []}).ok()
    served.post(f"/v1/pipelines/{name}", {"records": [{"x": value} for value in values]}).ok()
    assert counts_by_input(served, "out_of_range_total", name) == {"x": outside}


@pytest.mark.parametrize("name", AGE_BODIES)
def test_every_format_counts_alike(served, name):
    media_type, body = AGE_BODIES[name]
    served.post("/v2/models/v2/infer" if name == "v2" else f"/v1/pipelines/{name}", body, media_type, JSON).ok()
    assert counts_by_input(served, "records_total", name) == {None: 5}
    assert counts_by_input(served, "out_of_range_total", name) == {"age": 2}


def test_a_step_that_the_chosen_outputs_do_not_need_counts_nothing(served):
    for outputs in "age", "ids":
        served.post(f"/v1/pipelines/people?outputs={outputs}", {"age": 500, "a": "x", "b": "?", "text": "1"}).ok()
    assert counts_by_input(served, "records_total", "people") == {None: 2}
    assert counts_by_input(served, "out_of_range_total", "people") == {"age": 2}
    assert counts_by_input(served, "out_of_vocabulary_total", "people") == {"a": 0, "b": 1}


@pytest.fixture(params=["0", "64KiB", "16MiB"])
def server(request, folder):
    """At 64KiB, a small job stays on its loop, and a larger one starts again on the pool."""
    with Server("--pipelines", folder, "--inline-bytes", request.param) as started:
        yield started


def test_only_served_records_count_and_only_once(server):
    old, unknown_a, unknown_b, unread, refused = np.random.default_rng(0).random((5, 400)) < 0.2
    records = [
        {"age": "?" if unread[i] else 500 if old[i] else 30, "text": "?" if refused[i] else "1"}
        | {"a": "?" if unknown_a[i] else "x", "b": "?" if unknown_b[i] else "x"}
        for i in range(400)
    ]
    good = ~unread & ~refused
    server.post("/v1/pipelines/people", {"records": records}).refused(422)
    for size in 20, 100, 400:
        server.post("/v1/pipelines/people?errors=skip", {"records": records[:size]}).ok()

    def total(flags):
        return sum(int((flags & good)[:size].sum()) for size in (20, 100, 400))

    assert counts_by_input(server, "records_total", "people") == {None: total(good)}
    assert counts_by_input(server, "out_of_range_total", "people") == {"age": total(old)}
    assert counts_by_input(server, "out_of_vocabulary_total", "people") == {
        "a": total(unknown_a),
        "b": total(unknown_b),
    }


def test_the_longest_names_make_whole_and_distinct_lines(start_server, tmp_path):
    a, b = "n" * 300 + "a", "n" * 300 + "b"
    steps = [step("Stack", f"{a} {b}", "m", axis=1), step("Lookup", "m known", "ids")]
    inputs = {a: WORD | {"from": '/a"\n\\'}, b: WORD}
    write_pipeline(tmp_path, "p" * 128, inputs=inputs, constants={"known": ["x"]}, steps=steps, outputs=["ids"])
    server = start_server("--pipelines", tmp_path)
    server.post("/v1/pipelines/" + "p" * 128, {'a"\n\\': "?", b: "x"}).ok()
    assert counts_by_input(server, "out_of_vocabulary_total", "p" * 128) == {
        "n" * 100 + "...0": 1,
        "n" * 100 + "...1": 0,
    }


def test_a_range_is_hidden_like_a_constant(served, start_server, folder):
    paths = [
        "/v1/pipelines",
        "/v1/pipelines/secret",
        "/v1/pipelines/secret/steps",
        "/v2/models/secret",
        "/openapi.json",
    ]
    shown = "".join(served.get(path).ok().body.decode() for path in paths) + scrape(served)[0]
    assert not re.search(r"\b(31337|271828)\b", shown)
    revealing = start_server("--pipelines", folder, "--reveal-constants")
    assert revealing.get("/v1/pipelines/secret").json()["inputs"][0]["range"] == SECRET["range"]


def test_the_log_does_not_quote_a_broken_range(start_server, tmp_path):
    server = start_server("--pipelines", write_pipeline(tmp_path, inputs={"x": SECRET}, steps=[], outputs=["x"]))
    write_pipeline(tmp_path, inputs={"x": SECRET | {"dtype": "int16"}}, steps=[], outputs=["x"])
    server.reload()
    server.stop()
    assert "(hidden)" in server.log
    assert "271828" not in server.log


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        *(({"range": bounds}, "must be [low,high]") for bounds in ([2, 1], [1], [], [[1, 2]], [1, None], 5)),
        ({"dtype": "uint8", "range": [2, 1]}, "the lower one first"),
        ({"dtype": "string", "range": ["a", "b"]}, "is for numbers and times, not for string"),
        ({"ragged": True, "range": [0, 0], "default": list(range(18))}, "over 16 different values of the default"),
    ],
)
def test_a_bad_range_does_not_load(tmp_path, keys, message):
    checked = tensord(
        "check", write_pipeline(tmp_path, inputs={"x": {"dtype": "float32"} | keys}, steps=[], outputs=["x"])
    )
    assert checked.returncode == 1
    assert "inputs.x.range" in checked.stderr
    assert message in checked.stderr
