"""What a loaded set of pipelines keeps."""

import numpy as np

from tests.support.pipelines import arrays, data, step, write_pipeline
from tests.support.server import Server
from tests.support.stress import measures_memory, resident_bytes

MILLION_FLOATS = 8_000_000  # bytes
X = {"x": {"dtype": "float64", "shape": [-1]}}


def memory_with(folder, field="VmRSS"):
    with Server("--pipelines", folder, "--workers", "1") as server:
        return resident_bytes(server, field)


def write_lookups(folder, count):
    for number in range(count):
        write_pipeline(
            folder,
            f"p{number}",
            inputs={"word": {"dtype": "string", "shape": [-1]}},
            constants={"words": {"file": "./" * number + "words.txt"}},
            steps=[step("Lookup", "word words", "id")],
            outputs=["id"],
        )
    (folder / "words.txt").write_text("".join(f"w{i}\n" for i in range(400_000)))
    return folder


@measures_memory
def test_pipelines_that_name_one_file_share_it(tmp_path):
    alone = memory_with(write_lookups(tmp_path / "one", 1))
    with Server("--pipelines", write_lookups(tmp_path / "many", 12), "--workers", "1") as server:
        assert resident_bytes(server) < 1.3 * alone
        assert data(server.post("/v1/pipelines/p11", {"inputs": {"word": ["w7", "?"]}})) == {"id": [8, 0]}


def write_chain(folder, length):
    """v0 is a million ones, and each step adds one. The result is x plus the last step's first value."""
    steps = [step("Expand", "one", "v0", shape=[1_000_000])]
    steps += [step("Add", f"v{i} one", f"v{i + 1}") for i in range(length)]
    steps += [step("Slice", f"v{length}", "first", starts=[0], ends=[1]), step("Add", "x first", "y")]
    return write_pipeline(folder, inputs=X, constants={"one": 1.0}, steps=steps, outputs=["y"])


@measures_memory
def test_only_results_that_requests_read_are_kept(tmp_path):
    short = memory_with(write_chain(tmp_path / "short", 1), "VmHWM")
    with Server("--pipelines", write_chain(tmp_path / "long", 20), "--max-request-memory", "1MiB") as server:
        assert resident_bytes(server, "VmHWM") < short + 3 * MILLION_FLOATS
        assert data(server.post("/v1/pipelines/p", {"inputs": {"x": [0.5]}})) == {"y": [21.5]}


def test_a_view_keeps_the_result_that_it_shows(tmp_path):
    steps = [
        step("Tokenize", "text", "words"),
        step("SequencePad", "words", "table", max_length=3000),
        step("Reshape", "table", "vocabulary", shape=[-1]),
        step("Expand", "one", "filler", shape=[3000]),
        step("Lookup", "word vocabulary", "id"),
    ]
    constants = {"text": [" ".join(f"w{i}" for i in range(3000))], "one": 1.0}
    inputs = {"word": {"dtype": "string"}}
    write_pipeline(tmp_path, inputs=inputs, constants=constants, steps=steps, outputs=["id", "filler"])
    with Server("--pipelines", tmp_path) as server:
        got = arrays(server.post("/v1/pipelines/p", {"inputs": {"word": ["w2999", "w0"]}}))
    assert got["id"].tolist() == [3000, 1]
    np.testing.assert_array_equal(got["filler"], np.ones(3000))


@measures_memory
def test_a_small_file_cannot_take_much_memory_at_load(tmp_path):
    small = memory_with(write_chain(tmp_path / "small", 1), "VmHWM")
    steps = [step("Expand", "one", "huge", shape=[50_000_000]), step("Add", "x huge", "y")]
    folder = write_pipeline(tmp_path / "large", inputs=X, constants={"one": 1.0}, steps=steps, outputs=["y"])
    with Server("--pipelines", folder, "--max-memory", "64MiB") as server:
        assert resident_bytes(server, "VmHWM") < small + MILLION_FLOATS
        server.post("/v1/pipelines/p", {"inputs": {"x": [1]}}).refused(413, mentions="--max-memory")
