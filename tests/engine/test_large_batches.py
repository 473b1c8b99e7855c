"""Batches that run in blocks of rows, and tables that run on several threads."""

import threading

import numpy as np
import pyarrow as pa
import pytest
import tensord
from tensord._engine import threads as threading_module

from tests.support.pipelines import step, write_pipeline
from tests.support.program import python
from tests.support.server import Server

ROWS = 150_000
INTEGER = {"dtype": "int64", "shape": [-1]}


@pytest.fixture
def chain(tmp_path):
    """y is 12 // a + 12 // b. Step 0 refuses a zero in a, and step 21 one in b."""
    steps = [step("Div", "dozen a", "x0"), *(step("Neg", f"x{i}", f"x{i + 1}") for i in range(20))]
    steps += [step("Div", "dozen b", "share"), step("Add", "x20 share", "y")]
    inputs = {"a": INTEGER, "b": INTEGER}
    write_pipeline(tmp_path, inputs=inputs, constants={"dozen": 12}, steps=steps, outputs=["y"], row_wise=True)
    return tensord.load(tmp_path / "p.json")


@pytest.fixture(autouse=True)
def start_threads_at_once(monkeypatch):
    monkeypatch.setattr(threading_module, "SECONDS_ALONE", 0)


def columns(zeros_in_a=(), zeros_in_b=()):
    a, b = np.random.default_rng(0).integers(1, 13, (2, ROWS))
    a[list(zeros_in_a)], b[list(zeros_in_b)] = 0, 0
    return {"a": a, "b": b}


@pytest.mark.parametrize("threads", [1, 2, 5, None])
def test_any_number_of_threads_gives_the_same_table(chain, threads):
    given = columns()
    table = chain.transform(pa.table(given), keep=["a"], threads=threads)
    np.testing.assert_array_equal(table["y"], 12 // given["a"] + 12 // given["b"])
    np.testing.assert_array_equal(table["a"], given["a"])


@pytest.mark.parametrize(("in_a", "in_b", "place"), [(140_000, 70_001, 21), (70_002, 70_001, 21), (70_001, 70_002, 0)])
def test_the_first_bad_record_is_named(chain, in_a, in_b, place):
    given = columns([in_a], [in_b])
    calls = [lambda: chain.run(given)]
    calls += [lambda threads=threads: chain.transform(pa.table(given), threads=threads) for threads in (1, 4)]
    for call in calls:
        with pytest.raises(tensord.TensordError, match=rf"^record 70001: step {place} \(Div\)"):
            call()


def test_skipped_records_have_the_words_that_they_get_alone(chain):
    given = columns([0, 70_001, ROWS - 1], [9_000, 70_001])
    bad = [0, 9_000, 70_001, ROWS - 1]
    alone = [chain.run({name: x[[row]] for name, x in given.items()}, errors="skip")["rejected"][0] for row in bad]
    wanted = [
        problem | {"record": row, "error": problem["error"].replace("record 0", f"record {row}")}
        for row, problem in zip(bad, alone, strict=True)
    ]
    result = chain.run(given, errors="skip")
    assert result["rejected"] == wanted
    np.testing.assert_array_equal(result["y"], 12 // np.delete(given["a"], bad) + 12 // np.delete(given["b"], bad))
    messages = chain.transform(pa.table(given), errors="skip", threads=3)["error"].drop_null().to_pylist()
    assert messages == [problem["error"] for problem in wanted]


def test_a_check_of_the_batch_size_sees_the_whole_batch(tmp_path):
    steps = [step("Shape", "x0", "size"), step("Less", "size most", "fits"), step("Assert", "x0 fits", "x1")]
    steps += [step("Neg", f"x{i}", f"x{i + 1}") for i in range(1, 21)]
    write_pipeline(
        tmp_path, inputs={"x0": INTEGER}, constants={"most": ROWS}, steps=steps, outputs=["x21"], row_wise=True
    )
    pipeline, x = tensord.load(tmp_path / "p.json"), np.arange(ROWS)
    np.testing.assert_array_equal(pipeline.run({"x0": x[1:]})["x21"], x[1:])
    with pytest.raises(tensord.TensordError, match="the condition is false"):
        pipeline.run({"x0": x})


@pytest.mark.parametrize(("zeros", "error"), [([ROWS - 1], "record 149999"), ([], "the stream broke")])
def test_a_stream_is_read_by_the_caller_and_fails_in_its_turn(chain, zeros, error):
    table, readers = pa.table(columns(zeros)), set()

    def batches():
        for batch in table.to_batches(50_000):
            readers.add(threading.current_thread())
            yield batch
        raise ValueError("the stream broke")

    with pytest.raises(Exception, match=error):
        chain.transform(pa.RecordBatchReader.from_batches(table.schema, batches()), threads=4)
    assert readers == {threading.current_thread()}


def test_tasks_run_side_by_side():
    meeting = threading.Barrier(3, timeout=60)
    tasks = [lambda: -1, *[meeting.wait] * 3]
    assert sorted(threading_module.in_order(tasks, 3)) == [-1, 0, 1, 2]


@pytest.mark.parametrize("threads", [0, -1, 1.5, True, "2"])
def test_threads_must_be_a_count(chain, threads):
    with pytest.raises(ValueError, match="threads must be a whole number from 1"):
        chain.transform(pa.table({"a": [1], "b": [1]}), threads=threads)


def test_ctrl_c_stops_every_thread_within_its_batch(tmp_path):
    """After one quick batch, each would take minutes."""
    steps = [step("Sin", f"x{i}", f"x{i + 1}") for i in range(9000)]
    inputs = {"x0": {"dtype": "float64", "ragged": True}}
    write_pipeline(tmp_path, inputs=inputs, steps=steps, outputs=["x9000"], row_wise=True)
    code = """
        import numpy, os, pyarrow, signal, tensord, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def batch(rows):
            values = numpy.ones(rows * 1000)
            return pyarrow.record_batch({"x0": pyarrow.ListArray.from_arrays(range(0, len(values) + 1, 1000), values)})
        def batches():
            yield from (batch(1), long, long)
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        pipeline, long = tensord.load("p.json"), batch(4096)
        try:
            pipeline.transform(pyarrow.RecordBatchReader.from_batches(long.schema, batches()), threads=2)
        except KeyboardInterrupt:
            print([thread for thread in threading.enumerate() if thread.name.startswith("tensord")])
    """
    assert python(code, tmp_path) == "[]\n"


def test_a_discretizer_needs_no_memory_for_the_whole_batch_of_its_comparisons(tmp_path):
    from sklearn.preprocessing import KBinsDiscretizer

    x = np.random.default_rng(0).normal(size=(20_000, 50))
    fitted = KBinsDiscretizer(10, encode="ordinal", strategy="uniform").fit(x)
    tensord.export(fitted, x[:50], tmp_path / "p.json")
    with Server("--pipelines", tmp_path, "--max-request-memory", str(4 * x.nbytes)) as server:
        features = tensord.Client(server.url).pipeline("p", {"x": x})["features"]
    np.testing.assert_array_equal(features, fitted.transform(x))


def test_a_program_that_is_ending_and_a_forked_child_still_transform(chain, tmp_path):
    code = """
        import atexit, os, pyarrow, tensord
        from tensord._engine import threads
        threads.SECONDS_ALONE = 0
        pipeline, table = tensord.load("p.json"), pyarrow.table({"a": [3] * 200_000, "b": [4] * 200_000})
        def show():
            print(sum(pipeline.transform(table, threads=3)["y"].to_pylist()), flush=True)
        show()
        if not os.fork():
            show()
            os._exit(0)
        os.wait()
        atexit.register(show)
    """
    assert python(code, tmp_path) == "1400000\n" * 3
