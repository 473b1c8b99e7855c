"""Files that load, but are probably wrong."""

import json

import pytest

from tests.support.pipelines import SHIPPED, step, write_pipeline
from tests.support.program import tensord


def pipeline(dtype, shape, constant, *steps):
    inputs = {"x": {"dtype": dtype, "shape": shape}}
    return {"inputs": inputs, "constants": {"c": constant}, "steps": steps, "outputs": ["y"]}


def lookup(words, **args):
    return pipeline("string", [-1], words, step("Lookup", "x c", "y", **args))


def bucketize(boundaries, dtype="float32"):
    return pipeline(dtype, [-1], boundaries, step("Bucketize", "x c", "y"))


def standardize(shape, mean):
    return pipeline("float32", shape, mean, step("Standardize", "x c", "y", scale=2))


def warnings_of(folder):
    done = tensord("check", folder)
    assert done.returncode == 0, done.stderr
    return done.stderr.splitlines()


@pytest.mark.parametrize(
    ("members", "mentions"),
    [
        (pipeline("float32", [-1], None, step("Add", "x c", "y")), ["constants.c is null", "give its value"]),
        (bucketize([0.5, 0.7]), ["0.7 to 0.699999988079071", "float64"]),
        (pipeline("float32", [-1], 0, step("Bucketize", "x", "y", boundaries=[2**24 + 1])), ["to 16777216"]),
        (standardize([-1, 3], [1, 2]), ["constants.c has 2 values", "last axis of 3", "one for each column"]),
        (standardize([-1, 1], [1, 2]), ["last axis of 1"]),
        (pipeline("float32", [-1, 3], [1, 2], step("Sub", "x c", "y")), ["step 0 (Sub)", "last axis of 3"]),
    ],
)
def test_a_warning_names_the_cause_and_the_mend(tmp_path, members, mentions):
    [warning] = warnings_of(write_pipeline(tmp_path, **members))
    assert all(part in warning for part in ["p: warning: ", *mentions]), warning


COUNTED = [f"{count // 2} word{count}" for count in range(40, 20, -1)]


@pytest.mark.parametrize(
    ("words", "mentions"),
    [
        (["[UNK]", "a"], ["step 0 (Lookup): constants.c", "[UNK]", "include_special_tokens=False"]),
        (["", "[UNK]", "a"], ['"" and "[UNK]"', "mask_value"]),
        (["a ", "b\t"], ["white space", "StringStrip"]),
        (COUNTED, ["COUNT TOKEN", "store_frequency=False"]),
        ([*COUNTED, "2.5 new york", "1e-05 b"], ["COUNT TOKEN"]),
    ],
)
def test_a_misread_vocabulary_loads_only_with_checks(tmp_path, words, mentions):
    done = tensord("check", write_pipeline(tmp_path, **lookup(words), checks=[]))
    assert done.returncode != 0
    assert all(part in done.stderr for part in [*mentions, '"checks"']), done.stderr
    check = {"request": {"inputs": {"x": words[-1:]}}, "outputs": {"y": [len(words)]}}
    assert warnings_of(write_pipeline(tmp_path, **lookup(words), checks=[check])) == []


def test_no_false_alarms(tmp_path):
    ordinary = [
        lookup([]),
        lookup([""]),
        lookup(["a", "[UNK]"]),
        lookup(["", "[UNK]", "a"], num_oov=0, default_value=1),
        lookup(["a ", "b"]),
        lookup(["9 a", "8 b", "c"]),
        lookup(["3", "2", "1"]),
        lookup(["30 days", "2 weeks", "1 month"]),
        lookup(COUNTED[1:]),
        lookup(COUNTED[::-1]),
        lookup(["1 room", "2 rooms"]),
        lookup(["5 stars", "4 stars"]),
        pipeline("string", [-1], ["a ", "b "], step("StringStrip", "c", "clean"), step("Lookup", "x clean", "y")),
        pipeline("float32", [-1], {"dtype": "float32", "data": "NaN"}, step("Add", "x c", "y")),
        bucketize([0.5, 18, 2**24]),
        bucketize([0.7], "float64"),
        bucketize({"dtype": "float32", "data": [0.7]}),
        standardize([-1, 2], [1, 2]),
        standardize([-1, 2], [1]),
        standardize([-1, -1], [1, 2]),
        pipeline("float32", [-1, 1], [1, 2], step("Sub", "x c", "y")),
    ]
    for number, members in enumerate(ordinary):
        write_pipeline(tmp_path, f"p{number}", **members)
    assert warnings_of(tmp_path) == []
    assert warnings_of(SHIPPED) == []


def test_warnings_are_logged_at_start_up_and_at_each_reload(start_server, tmp_path):
    server = start_server("--pipelines", write_pipeline(tmp_path, **bucketize([0.7])))
    write_pipeline(tmp_path, **standardize([-1, 3], [1, 2]))
    assert server.reload()["level"] == "info"
    lines = map(json.loads, server.log_so_far().splitlines())
    first, second = [
        line["message"] for line in lines if line["level"] == "warning" and "pipeline p" in line["message"]
    ]
    assert "float64" in first
    assert "last axis" in second
