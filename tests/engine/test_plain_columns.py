"""Columns that the native module reads as they are, with no Python code in between."""

import sys
import threading

import numpy as np
import pytest
from tensord import TensordError, load
from tensord._engine.native import native

from tests.support.pipelines import step, write_pipeline

TEXT = {"dtype": "string", "shape": [-1]}
NUMBER = {"dtype": "float32", "shape": [-1], "default": 9}
WORDS = ["", "a", "ab", "a\0b", "\0a", "\x7f\x80", "é", "Āa", "\u0800\uffff", "x\U0010ffff", "long enough " * 9]
TEXT_FORMS = {
    "list": list,
    "object": lambda words: np.array(words, object),
    "U": np.array,
    "standing U": lambda words: np.array(words)[:, None],
    "unaligned U": lambda words: np.frombuffer(b"\0" + np.array(words, "U111").tobytes(), "U111", offset=1),
}


def echo(folder, inputs, **members):
    write_pipeline(folder, inputs=inputs, steps=[], outputs=list(inputs), **members)
    return load(folder / "p.json")


def refusal(pipeline, inputs):
    with pytest.raises(TensordError) as caught:
        pipeline.run(inputs)
    return str(caught.value)


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_is_read_with_no_conversion(tmp_path, form):
    outputs = native().run_plain(echo(tmp_path, {"x": TEXT})._loaded, {"x": TEXT_FORMS[form](WORDS)})
    assert outputs["x"].tolist() == WORDS


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32", "float64"])
def test_numbers_are_read_with_no_conversion(tmp_path, dtype):
    pipeline = echo(tmp_path, {"x": NUMBER, "y": NUMBER}, row_wise=True, extra_fields="ignore")
    outputs = native().run_plain(pipeline._loaded, {"unread": object(), "x": np.array([1, 2], dtype), "y": None})
    assert {name: array.tolist() for name, array in outputs.items()} == {"x": [1, 2], "y": [9, 9]}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_a_lone_surrogate_is_refused(tmp_path, form):
    with pytest.raises(TensordError) as caught:
        echo(tmp_path, {"x": TEXT}).run({"x": TEXT_FORMS[form](["a", "\ud800"])})
    assert 400 <= caught.value.status < 500


def test_a_refusal_names_its_cause(tmp_path):
    pipeline = echo(tmp_path, {"x": TEXT, "y": NUMBER}, row_wise=True)
    assert "input y has 2 rows but x has 1" in refusal(pipeline, {"x": ["a"], "y": np.zeros(2)})
    assert "needs the input x" in refusal(pipeline, {"y": np.zeros(2)})
    assert "has no input" in refusal(pipeline, {"x": ["a"], "z": np.zeros(1)})


def test_lengths_beside_a_plain_column_still_split_it(tmp_path):
    pipeline = echo(tmp_path, {"x": {"dtype": "int64", "ragged": True, "shape": [-1, -1]}}, extra_fields="ignore")
    assert pipeline.run({"x": np.arange(3), "x.lengths": np.array([2, 1])})["x"].tolist() == [[0, 1], [2]]


@pytest.mark.parametrize("form", ["list", "object"])
@pytest.mark.parametrize("last", ["text", None, "\ud800"])
def test_a_run_gives_back_every_reference(tmp_path, form, last):
    pipeline, word = echo(tmp_path, {"x": TEXT}), str(tmp_path)
    column = TEXT_FORMS[form]([word] * 2000 + [last])
    before = sys.getrefcount(word), sys.getrefcount(column)
    outputs = native().run_plain(pipeline._loaded, {"x": column})
    assert (outputs is not None) == (last == "text")
    assert (sys.getrefcount(word), sys.getrefcount(column)) == before


@pytest.mark.parametrize("form", ["list", "object"])
def test_another_thread_may_replace_the_text_during_a_run(tmp_path, form):
    write_pipeline(tmp_path, inputs={"x": TEXT}, steps=[step("Concat", "x x", "y", axis=0)], outputs=["y"])
    pipeline, done = load(tmp_path / "p.json"), threading.Event()

    def fresh(letter):
        return [letter * size for size in [600] * 500]

    columns = {"x": TEXT_FORMS[form](fresh("a"))}

    def replace():
        while not done.is_set():
            columns["x"][:] = fresh("b")
            fresh("?")  # takes the memory of any string that was freed
            columns["x"] = TEXT_FORMS[form](fresh("a"))

    thread = threading.Thread(target=replace)
    thread.start()
    try:
        seen = {text for _ in range(20) for text in pipeline.run(columns)["y"]}
    finally:
        done.set()
        thread.join()
    assert seen <= {"a" * 600, "b" * 600}
