"""Batches with records that steps refuse, against each record sent alone."""

import csv
import io
import json
import random
import re
from collections import Counter

import pyarrow as pa
import pytest

from tests.support.arrow_bodies import STREAM, written
from tests.support.formats import JSON
from tests.support.metrics import scrape
from tests.support.pipelines import data, step, write_pipeline
from tests.support.records import call, write_echo
from tests.support.server import Server

TEXT, INTEGER = {"dtype": "string", "shape": [-1]}, {"dtype": "int64", "shape": [-1]}
INPUTS = {
    "n": INTEGER | {"range": [1, 2]},
    "k": INTEGER,
    "text": TEXT,
    "word": TEXT,
    "tags": {"dtype": "string", "ragged": True},
}
GAPS = {
    "n": INTEGER | {"default": -1},
    "k": INTEGER,
    "word": TEXT | {"default": "?"},
    "tags": INPUTS["tags"] | {"default": []},
    "unsent": INTEGER | {"default": 7},
}
CONSTANTS = {"known": ["a", "b", "c"], "few": ["a"], "zero": 0, "dozen": 12, "table": [10, 20, 30, 40]}
CONSTANTS |= {"four": 4, "digits": ["1", "2"], "switch": [0.0, 1.0]}
COUNTED = step("Lookup", "word few", "counted")
POSITIVE = step("GreaterOrEqual", "n zero", "positive")
PIPELINES = {
    "chain": (
        [
            COUNTED,
            step("Lookup", "word known", "id", num_oov=0),
            step("ParseNumber", "text", "number", dtype="int64"),
            step("Div", "dozen number", "share"),
            step("ParseNumber", "tags", "ids", dtype="int64"),
            POSITIVE,
            step("Assert", "share positive", "checked", message="n is negative"),
            step("Gather", "table k", "picked"),
        ],
        ["counted", "id", "checked", "ids", "picked", "text"],
    ),
    "stacked": (
        [
            step("Stack", "word word", "words", axis=1),
            step("Stack", "word text", "both", axis=1),
            step("Lookup", "both few", "counted"),
            step("Lookup", "words known", "ids", num_oov=0),
            step("Stack", "n k", "pair", axis=1),
            step("Gather", "table pair", "picked"),
            step("Div", "k n", "share"),
        ],
        ["ids", "counted", "picked", "share"],
    ),
    "unread": ([COUNTED, POSITIVE, step("Assert", "n positive", "unread", message="n is negative")], ["counted"]),
    "joined": (
        [
            step("OneHot", "k four switch", "hot"),
            step("Lookup", "word known", "id", num_oov=0),
            step("OneHot", "id four switch", "hot_id"),
            step("Concat", "hot hot_id", "features", axis=1),
        ],
        ["features"],
    ),
    "bags": (
        [
            step("ParseNumber", "tags", "ids", dtype="int64"),
            step("MultiHot", "ids", "opening", depth=3, mode="count"),
            step("Stack", "k n", "pair", axis=1),
            step("MultiHot", "pair", "following", depth=4, mode="count"),
            step("Concat", "following opening", "features", axis=1),
            step("Lookup", "tags digits", "tag_ids", num_oov=0, mask_value="0"),
        ],
        ["features", "tag_ids"],
    ),
    "transposed": (
        [
            step("Stack", "text text", "across", axis=0),
            step("ParseNumber", "across", "numbers", dtype="int64"),
            step("Transpose", "numbers", "back"),
        ],
        ["back"],
    ),
}
FAULTS = [
    {"k": None},
    {"k": 0.5},
    {"word": None},
    {"tags": None},
    {"tags": ["1", None]},
    {"n": -9},
    {"n": 0},
    {"n": None},
    {"k": 77},
    {"text": "x"},
    {"text": "0"},
    {"word": "z"},
    {"tags": ["1", "y"]},
    {"tags": ["1", "-1"]},
    {"tags": ["7", "2", "8"]},
]


@pytest.fixture(scope="module", params=[[], ["--reveal-constants"]], ids=["hidden", "revealed"])
def server(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("sifting")
    for name, (steps, outputs) in PIPELINES.items():
        write_pipeline(folder, name, row_wise=True, inputs=INPUTS, constants=CONSTANTS, steps=steps, outputs=outputs)
    write_echo(folder, "open", {"v": {"dtype": "int64"}, "n": INTEGER}, row_wise=True)
    write_echo(folder, "gaps", GAPS, row_wise=True)
    with Server("--pipelines", folder, *request.param) as running:
        yield running


def random_record(rand, share):
    record = {
        "n": rand.randint(1, 3),
        "k": rand.randrange(4),
        "text": str(rand.randint(1, 12)),
        "word": rand.choice("abc"),
        "tags": [str(i) for i in range(rand.randrange(4))],
    }
    for fault in rand.sample(FAULTS, rand.randint(1, 3)) if rand.random() < share else []:
        record |= fault
    return record


def as_csv(records):
    text = io.StringIO()
    rows = [[json.dumps(v) if isinstance(v, list) else v for v in record.values()] for record in records]
    csv.writer(text).writerows([list(INPUTS), *rows])
    return text.getvalue()


def as_arrow(records):
    types = [pa.int64(), pa.float64(), pa.string(), pa.dictionary(pa.int32(), pa.string()), pa.list_(pa.string())]
    schema = pa.schema(zip(INPUTS, types, strict=True))
    return written([pa.RecordBatch.from_pylist(records[i : i + 50], schema) for i in range(0, len(records), 50)])


def unplaced(problem):
    message = re.sub(r"^(line \d+: )?(record \d+: )?(records\[\d+\])?", "", problem["error"])
    return message, problem["code"], problem.get("step")


def drift(server):
    return Counter({name: count for name, count in scrape(server)[1].items() if re.search("_out_of_|_records_", name)})


@pytest.mark.parametrize("name", PIPELINES)
@pytest.mark.parametrize(("write", "media_type"), [(json.dumps, JSON), (as_csv, "text/csv"), (as_arrow, STREAM)])
def test_a_batch_gives_what_its_records_give_alone(server, name, write, media_type):
    rand = random.Random(name + media_type)
    for share, count in (0.02, 150), (0.3, 60), (1, 30):
        records = [random_record(rand, share) for _ in range(count)]
        start = drift(server)
        alone = [call(server, name, write([record]), media_type) for record in records]
        between = drift(server)
        together = call(server, f"{name}?errors=skip", write(records), media_type)
        assert drift(server) - between == between - start

        good = [data(reply) for reply in alone if reply.status == 200]
        assert data(together) == {output: [row[output][0] for row in good] for output in PIPELINES[name][1]}
        rejected = together.json()["rejected"]
        assert [(entry["record"], unplaced(entry)) for entry in rejected] == [
            (i, unplaced(reply.refused(422))) for i, reply in enumerate(alone) if reply.status != 200
        ]
        if media_type == "text/csv":
            assert [entry["line"] for entry in rejected] == [entry["record"] + 2 for entry in rejected]


@pytest.mark.parametrize("size", [1, 3])
def test_a_bad_arrow_record_does_not_fix_the_shape_of_the_others(server, size):
    table = pa.table({"v": [[1, 2], [3], [4]], "n": [None, 1, 2]})
    reply = call(server, "open?errors=skip", written(table.to_batches(size)), STREAM)
    assert data(reply) == {"v": [[3], [4]], "n": [1, 2]}
    assert [entry["record"] for entry in reply.json()["rejected"]] == [0]


def test_only_good_arrow_records_count_their_defaults(server):
    rand = random.Random(1)
    choices = {"n": [1, None, None, 0.5], "k": [1, 2, 3, None], "word": ["a", "b", None], "tags": [["x"], [], None]}
    records = [{name: rand.choice(values) for name, values in choices.items()} for _ in range(200)]
    types = [pa.float64(), pa.int64(), pa.dictionary(pa.int32(), pa.string()), pa.list_(pa.string())]
    table = pa.Table.from_pylist(records, pa.schema(zip(choices, types, strict=True)))
    reply = call(server, "gaps?errors=skip", written(table.to_batches(70)), STREAM)

    good = [record for record in records if record["n"] != 0.5 and record["k"] is not None]
    answers, counts = data(reply), scrape(server)[1]
    for name in "n", "word", "unsent":
        assert answers[name] == [record.get(name) or GAPS[name]["default"] for record in good]
    for name in choices.keys() - {"k"}:
        [count] = [n for key, n in counts.items() if "defaults_total" in key and '"gaps"' in key and f'"{name}"' in key]
        assert count == sum(record.get(name) is None for record in good)
