"""A pipeline's life in a process: loading, memory, pickles, threads, forks and signals."""

import gc
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
import tensord

from tests.support.pipelines import step, write_lookup, write_pipeline
from tests.support.program import ROOT, environment, python, sanitizer_variables

VECTOR = {"x": {"dtype": "float64", "shape": [-1]}}


def test_a_pickle_holds_the_constants(tmp_path):
    pipeline = tensord.load(write_lookup(tmp_path / "pipelines") / "p.json")
    shutil.rmtree(tmp_path / "pipelines")
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy.name, copy.version) == ("p", pipeline.version)
    assert copy.run({"word": ["c", "z"]})["id"].tolist() == [3, 0]


def test_loading_reports_faults_and_warnings(tmp_path):
    with pytest.raises(tensord.TensordError, match=r"p\.json"):
        tensord.load(tmp_path / "p.json")
    with pytest.warns(UserWarning, match="is null"):
        tensord.load(write_pipeline(tmp_path, inputs=VECTOR, constants={"c": None}, steps=[], outputs=["x"]) / "p.json")
    check = {"request": {"inputs": {"x": [1]}}, "outputs": {"x": [2]}}
    write_pipeline(tmp_path, inputs=VECTOR, steps=[], outputs=["x"], checks=[check])
    with pytest.raises(tensord.TensordError, match="check"):
        tensord.load(tmp_path / "p.json")


@pytest.mark.parametrize("rows", [3, 100_000])
def test_outputs_outlive_their_inputs_and_pipeline(tmp_path, rows):
    write_pipeline(tmp_path, inputs=VECTOR, steps=[step("Add", "x x", "y")], outputs=["x", "y"], row_wise=True)
    pipeline, x = tensord.load(tmp_path / "p.json"), np.arange(rows, dtype=np.float64)
    arrays, table = pipeline.run({"x": x}), pipeline.transform(pa.table({"x": x}))
    x[:] = -1
    pipeline.run({"x": x})
    del pipeline, x
    gc.collect()
    for outputs in arrays, table:
        np.testing.assert_array_equal(outputs["x"], np.arange(rows))
        np.testing.assert_array_equal(outputs["y"], np.arange(rows) * 2)
    assert arrays["y"].flags.writeable


@pytest.mark.skipif(bool(sanitizer_variables()), reason="the sanitizer holds on to freed memory")
def test_a_small_output_pins_little_memory(tmp_path):
    inputs = {"x": {"dtype": "float64", "shape": [-1, 100]}}
    steps = [step("Add", "x x", "wide"), step("ReduceSum", "wide", "narrow", axes=[1])]
    write_pipeline(tmp_path, inputs=inputs, steps=steps, outputs=["wide", "narrow"])
    code = """
        import numpy, resource, tensord
        pipeline, x = tensord.load("p.json"), numpy.ones((10_000, 100))
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
        pipeline.run({"x": x})
        before = resident()
        kept = [pipeline.run({"x": x})["narrow"] for _ in range(40)]
        print((resident() - before) / x.nbytes)
    """
    assert float(python(code, tmp_path)) < 3


def test_threads_share_a_pipeline(tmp_path):
    pipeline = tensord.load(write_lookup(tmp_path) / "p.json")
    with ThreadPoolExecutor(4) as pool:
        ids = pool.map(lambda i: set(pipeline.run({"word": np.full(20_000, "zabc"[i % 4])})["id"]), range(24))
    assert list(ids) == [{i % 4} for i in range(24)]


def test_a_fork_beside_running_threads(tmp_path):
    write_pipeline(tmp_path, inputs=VECTOR, steps=[step("Add", "x x", "y")], outputs=["y"])
    code = """
        import numpy, os, tensord, threading
        pipeline, x = tensord.load("p.json"), numpy.ones(50_000)
        done = threading.Event()
        def work():
            while not done.is_set():
                pipeline.run({"x": x})
        threading.Thread(target=work).start()
        for _ in range(5):
            if os.fork() == 0:
                os._exit(int(pipeline.run({"x": x})["y"].max()))
            print(os.waitstatus_to_exitcode(os.wait()[1]))
        done.set()
    """
    assert python(code, tmp_path).split() == ["2"] * 5


def test_ctrl_c_stops_a_long_run(tmp_path):
    """The run would take minutes. The signal comes from a thread, which can send it only if the GIL is free."""
    steps = [step("Sin", f"x{i}", f"x{i + 1}") for i in range(900)]
    write_pipeline(tmp_path, inputs={"x0": VECTOR["x"]}, steps=steps, outputs=["x900"])
    code = """
        import numpy, os, signal, tensord, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pipeline, x = tensord.load("p.json"), numpy.ones(20_000_000)
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            pipeline.run({"x0": x})
        except KeyboardInterrupt:
            print(pipeline.run({"x0": [0]})["x900"])
    """
    assert python(code, tmp_path) == "[0.]\n"


def test_the_engine_and_pyarrow_load_only_when_needed(tmp_path):
    write_pipeline(tmp_path, inputs=VECTOR, steps=[], outputs=["x"])
    code = """
        import numpy, sys, tensord
        print("tensord._native" in sys.modules)
        tensord.load("p.json").run({"x": numpy.ones(2)})
        print("pyarrow" in sys.modules)
        sys.modules["pyarrow"] = None
        import pandas
        print(tensord.load("p.json").run(pandas.DataFrame({"x": range(100)}))["x"].sum())
    """
    assert python(code, tmp_path).split() == ["False", "False", "4950.0"]


def test_without_the_engine_load_says_how_to_get_it(tmp_path):
    code = """
        import tensord
        try:
            tensord.load("p.json")
        except ImportError as error:
            print(error)
    """
    assert "pip install ." in python(code, tmp_path, environment({"PYTHONPATH": str(ROOT / "clients/python/src")}))


def test_a_pipeline_made_from_a_path_points_to_load():
    with pytest.raises(TypeError, match=r"use tensord\.load\(path\)"):
        tensord.Pipeline("features.json")
