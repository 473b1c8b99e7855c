"""tensord run, and options as they reach a real process."""

import json
import re

import numpy as np
import pytest
import safetensors.numpy

from tests.support.formats import from_json, to_safetensors
from tests.support.program import ROOT, tensord
from tests.support.reply import strict_json
from tests.support.server import Server
from tests.support.tensors import assert_same

X = np.array([[1, 2, 3], [4, 5, 6]])
REQUEST = json.dumps({"op": "Transpose", "inputs": {"x": X.tolist()}}).encode()


def test_run_reads_a_file_or_standard_input(tmp_path):
    (tmp_path / "request.json").write_bytes(REQUEST)
    for done in (tensord("run", tmp_path / "request.json"), tensord("run", "-", stdin=REQUEST)):
        assert (done.returncode, done.stderr) == (0, "")
        assert_same(from_json(strict_json(done.stdout)["outputs"]["output"]), X.T)


def test_run_takes_safetensors(tmp_path):
    (tmp_path / "request.safetensors").write_bytes(to_safetensors({"x": X}, {"op": "Transpose"}))
    done = tensord("run", tmp_path / "request.safetensors")
    assert done.returncode == 0, done.stdout
    assert_same(safetensors.numpy.load(done.stdout)["output"], X.T)


def test_run_prints_an_error_reply_and_exits_1():
    done = tensord("run", "-", stdin=REQUEST.replace(b"Transpose", b"Transpos"))
    assert (done.returncode, strict_json(done.stdout)["code"]) == (1, "not_found")


def test_run_keeps_the_memory_limit():
    request = b'{"op": "LengthsPad", "args": {"target_length": 1000000}, "inputs": [[[1]]]}'
    done = tensord("run", "--max-request-memory", "1MiB", "-", stdin=request)
    assert (done.returncode, strict_json(done.stdout)["code"]) == (1, "too_large")


def test_run_names_a_missing_file(tmp_path):
    done = tensord("run", tmp_path / "absent.json")
    assert done.returncode == 1
    assert "absent.json" in done.stderr + done.stdout.decode()


def test_version():
    done = tensord("--version")
    assert done.returncode == 0
    assert re.fullmatch(rb"tensord \d+\.\d+\.\d+\n", done.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--prot", "1"], "--port"),
        (["--max-body-bytes", "64M"], "MiB"),
        (["--config", "absent.json"], "absent.json"),
        (["--isa", "mmx"], "mmx"),
        (["--host", "127.0.0.1:80"], "127.0.0.1:80"),
        (["--host", "[::12"], "[::12"),
    ],
)
def test_a_bad_option_stops_start_up(arguments, cause):
    done = tensord("--port", "0", *arguments)
    assert (done.returncode > 0, done.stdout) == (True, b"")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("flags", "env", "limit"),
    [
        ([], {}, 1000),
        ([], {"TENSORD_MAX_BODY_BYTES": "2kB"}, 2000),
        (["--max-body-bytes=3000"], {"TENSORD_MAX_BODY_BYTES": "2kB"}, 3000),
    ],
    ids=["file", "variable", "flag"],
)
def test_a_flag_beats_a_variable_beats_the_file(tmp_path, flags, env, limit):
    (tmp_path / "config.json").write_text('{"max_body_bytes": 1000}')
    with Server("--config", tmp_path / "config.json", *flags, env=env) as server:
        server.post("/v1/run", REQUEST.ljust(limit)).ok()
        server.post("/v1/run", REQUEST.ljust(limit + 1)).refused(413)


def test_an_unknown_variable_is_logged_unless_kubernetes_set_it():
    with Server(env={"TENSORD_WORKER": "2", "TENSORD_SERVICE_HOST": "127.0.0.9"}) as server:
        server.get("/healthz").ok()
    assert "TENSORD_WORKERS" in server.log
    assert "TENSORD_SERVICE_HOST" not in server.log


def test_the_sample_config_serves():
    with Server("--config", ROOT / "config/tensord.example.json", "--drain-seconds", "0") as server:
        server.post("/v1/run", REQUEST).ok()
