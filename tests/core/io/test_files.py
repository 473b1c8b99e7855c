"""Files that NumPy and safetensors wrote go through curl, and load back equal."""

import json

import numpy as np
import pytest

from tests.support.clients import curl
from tests.support.formats import JSON, NPY, SAFETENSORS, output_of, to_json, to_npy, to_safetensors
from tests.support.tensors import DTYPES, NUMERIC, Ragged, assert_same, random_tensor

MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def upload(server, tmp_path):
    def post_file(path, content, *headers):
        (tmp_path / "body").write_bytes(content)
        flags = [part for header in headers for part in ("--header", header)]
        return curl(server.url + path, "--data-binary", "@body", *flags, cwd=tmp_path)

    return post_file


@pytest.mark.parametrize("dtype", DTYPES)
def test_npy_in_every_memory_and_byte_order(upload, rng, dtype):
    x = random_tensor(rng, dtype, (3, 4, 5))
    big_endian = x.astype(x.dtype.newbyteorder(">"))
    for saved in (x, np.asfortranarray(x), big_endian, np.asfortranarray(big_endian)):
        reply = upload("/v1/ops/Transpose?axes=1,2,0", to_npy(saved))
        assert reply.ok().media_type == NPY
        assert_same(output_of(reply), x.transpose(1, 2, 0))


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3, 0, 2), (700, 600)], ids=str)
@pytest.mark.parametrize("dtype", ["int32", "string"])
def test_npy_scalars_empties_and_large_files(upload, rng, dtype, shape):
    x = random_tensor(rng, dtype, shape)
    assert_same(output_of(upload("/v1/ops/Transpose", to_npy(x))), x.T)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)], ids=str)
def test_npy_versions(upload, version):
    assert_same(output_of(upload("/v1/ops/Transpose", to_npy(MATRIX, version))), MATRIX.T)


def test_npy_byte_strings_come_back_as_text(upload):
    x = np.array([["a", ""], ["é", "nul\0inside"]])
    assert_same(output_of(upload("/v1/ops/Transpose", to_npy(np.char.encode(x)))), x.T)
    assert_same(output_of(upload("/v1/ops/Transpose", to_npy(np.array(["", ""])))), np.array(["", ""]))


@pytest.mark.parametrize("dtype", NUMERIC)
def test_safetensors(upload, rng, dtype):
    for shape in [(), (0, 3), (4, 5)]:
        parts = {"x1": random_tensor(rng, dtype, shape), "x0": random_tensor(rng, dtype, shape)}
        reply = upload("/v1/ops/Stack?axis=-1", to_safetensors(parts, {"format": "pt"}), f"Content-Type: {SAFETENSORS}")
        assert_same(output_of(reply), np.stack([parts["x0"], parts["x1"]], -1))


def test_binary_formats_keep_the_bits_of_a_nan(upload):
    x = np.array([0x7FA00001, 0xFFC12345], np.uint32).view(np.float32)
    assert output_of(upload("/v1/ops/Transpose", to_npy(x), f"Accept: {SAFETENSORS}")).tobytes() == x.tobytes()


def test_safetensors_as_octet_stream_with_offsets(upload):
    tensors = {"x": np.array([1, 2, 3], np.int8), "x.offsets": np.array([0, 2, 2, 3])}
    body = to_safetensors(tensors, {"op": "LengthsPad", "args": '{"target_length": 2}'})
    reply = upload("/v1/run", body, "Content-Type: application/octet-stream")
    assert_same(output_of(reply), np.array([1, 2, -1, -1, 3, -1], np.int8))


@pytest.mark.parametrize("accept", [JSON, NPY, SAFETENSORS, "*/*"])
@pytest.mark.parametrize("sent", [JSON, NPY, SAFETENSORS])
def test_any_format_in_with_any_format_out(upload, sent, accept):
    bodies = {
        JSON: json.dumps({"inputs": {"x": to_json(MATRIX)}}).encode(),
        NPY: to_npy(MATRIX),
        SAFETENSORS: to_safetensors({"x": MATRIX}),
    }
    reply = upload("/v1/ops/Transpose", bodies[sent], f"Content-Type: {sent}", f"Accept: {accept}")
    assert reply.ok().media_type == (sent if accept == "*/*" else accept)
    assert_same(output_of(reply), MATRIX.T)


@pytest.mark.parametrize("accept", [JSON, NPY, SAFETENSORS, "*/*"])
def test_multipart(server, rng, tmp_path, accept):
    x = random_tensor(rng, "float32", (3, 20_000))
    np.save(tmp_path / "x.npy", x)
    parts = ["-F", "x=@x.npy", "-F", "lengths=[2,1]", "-F", "op=LengthsPad", "-F", 'args={"target_length":2}']
    reply = curl(server.url + "/v1/run", *parts, "--header", f"Accept: {accept}", cwd=tmp_path)
    assert reply.ok().media_type == (JSON if accept == "*/*" else accept)
    assert_same(output_of(reply), np.pad(x, [(0, 1), (0, 0)], constant_values=-1))


def test_multipart_with_a_json_file_and_a_ragged_result(server, tmp_path):
    (tmp_path / "x.json").write_text('["a", "b"]')
    np.save(tmp_path / "lengths.npy", np.array([1, 2]))
    reply = curl(server.url + "/v1/ops/SequenceExpandAs", "-F", "x=@x.json", "-F", "lengths=@lengths.npy", cwd=tmp_path)
    assert_same(output_of(reply), Ragged(np.array(["a", "b", "b"]), np.array([1, 2])))


def test_multipart_faults(server):
    url = server.url + "/v1/ops/LengthsPad?target_length=2"
    curl(url, "-F", "x=[1]", "-F", "lenghts=[1]").refused(400, 422, mentions="lengths")
    curl(url, "-F", "x=[[1]]", "-F", "x=[[2]]").refused(400, 422)
    curl(url, "-F", "x=").refused(400)
    server.post("/v1/ops/Transpose", b"[1]", "multipart/form-data").refused(400, 415)
    cut_off = b'--b\r\nContent-Disposition: form-data; name="x"\r\n\r\n12'
    server.post("/v1/ops/Transpose", cut_off, "multipart/form-data; boundary=b").refused(400)


def test_a_part_name_with_no_closing_quote_is_not_cut_to_another_name(server):
    body = b'--b\r\nContent-Disposition: form-data; name="xy\r\n\r\n[1]\r\n--b--\r\n'
    server.post("/v1/ops/Transpose", body, "multipart/form-data; boundary=b").refused(422, mentions="xy")


def test_a_result_that_the_format_cannot_hold(server):
    server.post("/v1/ops/Transpose", {"inputs": {"x": ["a"]}}, accept=SAFETENSORS).refused(406, mentions=JSON)
    server.post("/v1/ops/SequenceExpandAs", {"inputs": {"x": [1, 2], "lengths": [2, 1]}}, accept=NPY).refused(406)
    server.post("/v1/ops/Transpose", {"inputs": {"x": ["ends in nul\0"]}}, accept=NPY).refused(406)
    server.post("/v1/ops/Transpose", to_npy(np.array([b"\xff"])), accept=JSON).refused(406, mentions="UTF-8")
    server.post("/v1/ops/Transpose", {"inputs": {"x": [1]}}, accept="text/csv").refused(406)


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", JSON),
        ("application/json, text/plain, */*", JSON),
        (f"{JSON};q=0.5, {NPY}", NPY),
    ],
)
def test_accept_lists(server, accept, chosen):
    assert server.post("/v1/ops/Transpose", {"inputs": {"x": [1]}}, accept=accept).ok().media_type == chosen
