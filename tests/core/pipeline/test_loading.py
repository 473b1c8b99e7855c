import json

import numpy as np
import pytest
import safetensors.numpy

from tests.support.pipelines import step, write_lookup, write_pipeline
from tests.support.program import tensord

GOOD = {"inputs": {"x": {"dtype": "float32", "shape": [-1]}}, "steps": [step("Log", "x", "y")], "outputs": ["y"]}


def run(folder, body):
    done = tensord("run", "--pipelines", folder, "--pipeline", "p", "-", stdin=json.dumps(body).encode())
    assert done.returncode == 0, done
    return {name: tensor["data"] for name, tensor in json.loads(done.stdout)["outputs"].items()}


def assert_refused(folder, *mentions):
    for done in tensord("check", folder), tensord("--port", "0", "--pipelines", folder, "--reveal-constants"):
        assert done.returncode == 1
        assert all(part in done.stderr for part in mentions), done.stderr


@pytest.mark.parametrize(
    ("change", "mentions"),
    [
        ({"stages": [], "format": 2}, ["format 2"]),
        ({"format": "1"}, ["no quotes"]),
        ({"ouputs": []}, ['"outputs"']),
        ({"steps": [step("Logg", "x", "y")]}, ["step 0", '"Log"']),
        ({"steps": [step("Log", "x", "z"), step("Tokenize", "z", "y")]}, ["step 1 (Tokenize)", "float32"]),
        ({"steps": [step("Stack", "x", "y", axis=5)]}, ["step 0 (Stack)", "axis 5"]),
        ({"steps": [step("Bucketize", "x", "y", boundaries=[2, 1])]}, ["step 0 (Bucketize)"]),
        ({"steps": [step("Add", "x", "y", x1="one")]}, ["step 0 (Add)", '"one"']),
        ({"inputs": {"x": {"dtype": "flaot32"}}}, ['"float32"']),
        ({"inputs": {"x": {"dtype": "float32", "default": "none"}}}, ["inputs.x.default"]),
        ({"inputs": {"x": {"dtype": "float32", "shape": [-1, 2], "default": [1]}}}, ["inputs.x.default"]),
        ({"constants": {"x": 1}}, ["twice"]),
        ({"constants": {"c": {"file": "absent.txt"}}}, ["constants.c", "absent.txt"]),
        ({"constants": {"c": {"file": "../outside.txt"}}}, ["outside the pipeline folder"]),
        ({"constants": {"c": {"file": "link.txt"}}}, ["outside the pipeline folder"]),
        ({"constants": {"c": {"file": "/outside.txt"}}}, ["relative"]),
    ],
)
def test_a_broken_file_is_named_with_its_cause(tmp_path, change, mentions):
    folder = write_pipeline(tmp_path / "pipelines", **GOOD | change)
    (tmp_path / "outside.txt").write_text("a\n")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert_refused(folder, "p.json", *mentions)


def test_a_pipelines_name_has_no_space(tmp_path):
    assert_refused(write_pipeline(tmp_path, "two words", **GOOD), "letters, digits")


def test_a_file_as_windows_saves_it(tmp_path):
    text = json.dumps({"format": 1} | GOOD, indent=2).replace("\n", "\r\n")
    (tmp_path / "p.json").write_bytes(text.encode("utf-8-sig"))
    assert run(tmp_path, {"inputs": {"x": [1]}}) == {"y": [0]}
    (tmp_path / "p.json").write_bytes(text.encode("utf-16"))
    assert_refused(tmp_path, "p.json", "UTF-8")


@pytest.mark.parametrize("text", ["é\nb\n", "é\nb", "\ufeffé\r\nb\r\n", "é\r\nb"])
def test_a_vocabulary_as_people_save_it(tmp_path, text):
    assert run(write_lookup(tmp_path, text.encode()), {"inputs": {"word": ["é", "b", ""]}}) == {"id": [1, 2, 0]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a\nb\na\n", "duplicate"),
        (b"a\n\xe9\n", "line 2 is not UTF-8"),
        ("a\nb\n".encode("utf-16"), "UTF-16"),
        (b"a\rb\r", "line 1 has a lone CR"),
        (b"a\nb\n\n", "line 3 is blank"),
    ],
)
def test_a_doubtful_vocabulary_is_refused(tmp_path, content, cause):
    assert_refused(write_lookup(tmp_path, content), cause)


def test_constants_from_numpy_and_safetensors(tmp_path):
    table = np.arange(6, dtype=">i2").reshape(2, 3)
    np.save(tmp_path / "t.npy", table.T)
    safetensors.numpy.save_file({"a": np.int8([1]), "b": np.float32([0.5])}, tmp_path / "w.safetensors")
    constants = {"t": {"file": "t.npy"}, "b": {"tensor": "b", "file": "w.safetensors"}}
    write_pipeline(tmp_path, constants=constants, steps=[step("Add", "b b", "sum")], outputs=["t", "sum"])
    assert run(tmp_path, {}) == {"t": table.T.tolist(), "sum": [1]}


def test_a_vocabulary_costs_a_request_no_memory(start_server, tmp_path):
    folder = write_lookup(tmp_path, "".join(f"w{i}\n" for i in range(200_000)).encode())
    server = start_server("--pipelines", folder, "--max-request-memory", "64KiB")
    reply = server.post("/v1/pipelines/p", {"inputs": {"word": ["w199999", "x"]}})
    assert reply.ok().json()["outputs"]["id"]["data"] == [200_000, 0]


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
def test_an_empty_vocabulary_file_is_refused(tmp_path, content):
    assert_refused(write_lookup(tmp_path, content), "words.txt", "is empty")
