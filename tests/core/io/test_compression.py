"""gzip and deflate request bodies."""

import gzip
import json
import zlib

import numpy as np
import pytest

from tests.support.formats import JSON, NPY, SAFETENSORS, output_of, to_json, to_npy, to_safetensors
from tests.support.tensors import assert_same

PATH = "/v1/ops/Transpose"
SMALL = b'{"inputs": {"x": [1, 2]}}'

every_coding = pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress)], ids=["gzip", "deflate"]
)


@every_coding
@pytest.mark.parametrize("shape", [(2, 3), (300, 400)], ids=str)
def test_every_format_may_be_compressed(server, rng, coding, compress, shape):
    x = rng.integers(4, size=shape)
    as_json = json.dumps({"inputs": {"x": to_json(x)}}).encode()
    for media_type, body in [(JSON, as_json), (NPY, to_npy(x)), (SAFETENSORS, to_safetensors({"x": x}))]:
        assert_same(output_of(server.post(PATH, compress(body, 1), media_type, encoding=coding)), x.T)


def test_gzip_of_several_members(server):
    reply = server.post(PATH, gzip.compress(SMALL[:10]) + gzip.compress(SMALL[10:]), encoding="gzip")
    assert_same(output_of(reply), np.array([1, 2]))


@every_coding
def test_a_damaged_stream(server, coding, compress):
    body = compress(SMALL)
    wrong_checksum = body[:-1] + bytes([body[-1] ^ 1])
    for damaged in (body[:-1], body[:12], wrong_checksum, body + b"more", SMALL, b""):
        server.post(PATH, damaged, encoding=coding).refused(400)


@every_coding
def test_the_body_limit_counts_inflated_bytes(start_server, coding, compress):
    server = start_server("--max-body-bytes", "1MiB")
    server.post(PATH, compress(SMALL.ljust(1 << 20)), encoding=coding).ok()
    for size in ((1 << 20) + 1, 32 << 20):
        server.post(PATH, compress(SMALL.ljust(size), 1), encoding=coding).refused(413, mentions="--max-body-bytes")


def test_inflated_bytes_count_as_request_memory(start_server):
    server = start_server("--max-request-memory", "4MiB")
    bomb = gzip.compress(SMALL.ljust(32 << 20), 1)
    server.post(PATH, bomb, encoding="gzip").refused(413, mentions="--max-request-memory")


def test_an_unknown_coding(server):
    server.post(PATH, SMALL, encoding="br").refused(415, mentions="gzip")
    server.post(PATH, SMALL, encoding="identity").ok()
