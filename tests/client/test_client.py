import contextlib
import http.server
import threading

import numpy as np
import pandas as pd
import pytest
from tensord import Client, Ragged, TensordError

from tests.support.pipelines import write_lookup, write_pipeline
from tests.support.server import Server

INPUTS = {
    "id": {"dtype": "int32", "shape": [-1]},
    "age": {"dtype": "float32", "shape": [-1], "default": 30},
    "city": {"dtype": "string", "shape": [-1], "default": "?"},
    "seen": {"dtype": "uint64", "ragged": True, "default": []},
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = write_pipeline(tmp_path_factory.mktemp("pipelines"), inputs=INPUTS, steps=[], outputs=list(INPUTS))
    with Server("--pipelines", folder) as server, Client(server.url) as opened:
        yield opened


def same(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)


def test_results_are_arrays_ragged_or_dicts(client):
    same(client.op("LengthsPad", [[1, 2], [3]], target_length=2), np.int64([1, 2, 3, -1]))
    ragged = client.op("Tokenize", ["é b", ""])
    assert (type(ragged), ragged.tolist(), ragged[-1].size) == (Ragged, [["é", "b"], []], 0)
    padded = client.op("SequencePad", ragged, max_length=np.int64(1))
    assert {name: a.tolist() for name, a in padded.items()} == {
        "output": [["b"], [""]],
        "mask": [[1], [0]],
        "lengths": [1, 0],
    }


@pytest.mark.parametrize("dtype", ["?", "i1", ">i2", "u4", ">u8", "f2", ">f4", "f8"])
def test_any_memory_layout_is_sent_right(client, rng, dtype):
    whole = rng.integers(0, 100, (6, 5, 4)).astype(dtype)
    for x in whole, whole.T, whole[::-2, :, 1::2], np.broadcast_to(whole[0, 0], (3, 4)), whole[:0], whole[0, 0, 0]:
        result = client.op("Transpose", x)
        same(result, np.asarray(x).T.astype(whole.dtype.newbyteorder("=")))
        assert result.flags.writeable


def test_plain_values_follow_the_servers_rules(client):
    same(client.op("Add", 1, np.float32([0.5])), np.float32([1.5]))
    same(client.op("Stack", [1, 2], x1=[0.5, float("nan")]), np.array([[1, 2], [0.5, np.nan]]))
    same(client.op("Clip", np.int8([1, 9]), None, 5), np.int8([1, 5]))
    same(client.op("SequencePool", [np.int16([1, 2]), np.array([])]), np.int16([3, 0]))
    assert client.op("SequenceUnpad", [[b"\xff\0", "a"]], lengths=[1]).tolist() == [[b"\xff\0"]]


def test_a_data_frame_takes_the_declared_dtypes_and_defaults(client):
    columns = {"id": [1, 2], "age": [0.1, None], "city": [None, "Oslo"], "seen": [[2**64 - 1, 1], None]}
    for inputs in columns, pd.DataFrame(columns), pd.DataFrame(columns).convert_dtypes():
        got = client.pipeline("p", inputs)
        same(got["id"], np.int32([1, 2]))
        same(got["age"], np.float32([0.1, 30]))
        assert (got["city"].tolist(), got["seen"].tolist()) == (["?", "Oslo"], [[2**64 - 1, 1], []])
    assert client.pipeline("p", pd.DataFrame(columns)[:0])["seen"].tolist() == []


@pytest.mark.parametrize(
    "columns",
    [
        {"id": [1.5]},
        {"id": np.int64([2**40])},
        {"id": [None]},
        {"age": [1e300]},
        {"seen": ["12"]},
        {"seen": Ragged([2**64 - 1, 0.5], [2])},
        {"age": [np.datetime64("2020")]},
        {"age": [np.timedelta64(1, "s")]},
        {"age": [np.complex64(1j)]},
    ],
)
def test_no_conversion_changes_a_value(client, columns):
    with pytest.raises(TensordError) as raised:
        client.pipeline("p", {"id": [1]} | columns)
    assert raised.value.at.startswith(f"/inputs/{next(iter(columns))}")


@pytest.mark.parametrize(
    ("call", "code", "at"),
    [
        (lambda c: c.op("LengthsPad", [1, 2], [3], target_length=3), "shape_mismatch", "/inputs/lengths"),
        (lambda c: c.op("Add", np.int8([1]), [1, 300]), "invalid_value", "/inputs/x1/1"),
        (lambda c: c.op("Stack", [1], axsi=0), "invalid_argument", "/args/axsi"),
        (lambda c: c.op("Absent", [1]), "not_found", ""),
        (lambda c: c.pipeline("p", {"id": [1], "aeg": [1]}), "invalid_argument", "/inputs/aeg"),
    ],
)
def test_errors_carry_the_servers_code_and_place(client, call, code, at):
    with pytest.raises(TensordError) as raised:
        call(client)
    assert (raised.value.code, raised.value.at) == (code, at)


def test_tokens_reloads_pins_and_one_connection(tmp_path):
    (tmp_path / "tokens").write_text("secret")
    with Server("--pipelines", write_lookup(tmp_path), "--auth-token-file", tmp_path / "tokens") as server:
        with pytest.raises(TensordError, match="token"), Client(server.url) as stranger:
            stranger.op("Log", [1.0])
        with Client(server.url, token="secret") as client:
            same(client.pipeline("p", {"word": ["a"]})["id"], np.int64([1]))
            write_lookup(tmp_path, b"b\na\n")
            server.reload()
            same(client.pipeline("p", {"word": ["a"]})["id"], np.int64([2]))
            with pytest.raises(TensordError, match="version old"):
                client.pipeline("p", {"word": ["a"]}, version="old")


@contextlib.contextmanager
def scripted(statuses):
    """Answers with each status in turn, for None not at all; "close" hangs up. Yields its URL and clients' ports."""
    ports, done = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            ports.append(self.client_address[1])
            status = statuses[len(ports) - 1]
            if status is None:
                done.wait()
                return
            if status == "close":
                self.close_connection = True
                return
            self.send_response(status)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{mock.server_port}", ports
        finally:
            done.set()
            mock.shutdown()


@pytest.mark.parametrize(
    ("statuses", "final"), [([503, 429, 404], 404), ([503] * 3, 503), ([429] * 3, 429), ([502], 502)]
)
def test_only_429_and_503_are_tried_again_on_one_connection(statuses, final):
    with scripted(statuses) as (url, ports), Client(url, retries=2) as client, pytest.raises(TensordError) as raised:
        client.op("Log", [1.0])
    assert (raised.value.status, len(ports), len(set(ports))) == (final, len(statuses), 1)


def test_a_silent_server_times_out_and_is_not_asked_again():
    with scripted([None, 404]) as (url, _), pytest.raises(TensordError, match="timed out") as raised:
        Client(url, timeout=0.2).op("Log", [1.0])
    assert raised.value.code == "unreachable"


def test_a_broken_connection_is_tried_again():
    with scripted(["close", 404]) as (url, _), pytest.raises(TensordError) as raised:
        Client(url).op("Log", [1.0])
    assert raised.value.status == 404


ODD = 2**53 + 1  # no float64 holds it


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([np.int64([ODD]), np.uint64([1])], [[ODD], [1]]),
        ([np.int64([ODD, 2]), np.uint64([1])], [[ODD, 2], [1, 0]]),
        (Ragged([2**64 - 1, 1], [2]), [[2**64 - 1, 1]]),
        (Ragged(["a\0"], [1]), [["a\0"]]),
        (pd.DataFrame({"a": np.int64([ODD]), "b": np.uint64([1])}), [[ODD, 1]]),
        (pd.Series([[ODD, 2], [3]], index=[9, 9]), [[ODD, 2], [3, 0]]),
        (pd.Series([np.int8([1, 2]), np.int8([3])]), [[1, 2], [3, 0]]),
    ],
)
def test_joining_an_operand_keeps_its_values(client, x, expected):
    assert client.op("SequencePad", x, padding="post")["output"].tolist() == expected


@pytest.mark.parametrize(
    "x",
    [
        [np.int64([ODD]), np.float64([0.5])],
        [np.int64([1, 2]), np.array(["a"])],
        Ragged([ODD, 0.5], [2]),
        Ragged([1, "a"], [2]),
        pd.DataFrame({"a": [ODD], "b": [0.5]}),
        pd.DataFrame({"a": pd.array([ODD, None])}),
        [[np.datetime64(1, "ns")]],
    ],
)
def test_an_operand_that_no_dtype_holds_is_refused(client, x):
    with pytest.raises((TypeError, TensordError), match=r"declare|all numbers|JSON"):
        client.op("SequencePad", x)


def test_masked_and_missing_items_stay_missing(client):
    same(client.op("Transpose", np.ma.array([1, 2], mask=[0, 1])), np.array([1, np.nan]))
    same(client.op("Transpose", pd.Series([1, None], dtype="float32")), np.float32([1, np.nan]))
    for age in np.ma.array([1, 2], mask=[0, 1]), pd.array([1, None]), pd.Categorical([1, None]):
        same(client.pipeline("p", {"id": [1, 2], "age": age})["age"], np.float32([1, 30]))


def test_args_arrive_as_they_are_given(client):
    assert client.op("GivenTensorStringFill", values="a,b", shape=[1]).tolist() == ["a,b"]
    for dtype in np.int8, np.dtype("int8"):
        same(client.op("Cast", [1], to=dtype), np.int8([1]))
    with pytest.raises(TypeError, match="no arg timeout"):
        client.op("Log", [1.0], timeout=3)


def test_a_repeated_column_is_refused(client):
    with pytest.raises(TensordError, match="id is given twice"):
        client.pipeline("p", pd.DataFrame([[1, 2]], columns=["id", "id"]))


@pytest.mark.parametrize(
    ("dtype", "default", "expected"),
    [
        ("float32", [1, "-Infinity"], [1, -np.inf]),
        ("uint64", [2**64 - 1, 1], [2**64 - 1, 1]),
        ("int8", "007", [7, 7]),
        ("string", "a\0", ["a\0", "a\0"]),
    ],
)
def test_a_default_row_may_hold_any_value(tmp_path, dtype, default, expected):
    inputs = {"v": {"dtype": dtype, "shape": [-1, 2], "default": default}}
    folder = write_pipeline(tmp_path, inputs=inputs, steps=[], outputs=["v"])
    with Server("--pipelines", folder) as server, Client(server.url) as client:
        same(client.pipeline("p", {"v": [None]})["v"], np.array([expected], object if dtype == "string" else dtype))
