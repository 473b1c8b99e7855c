"""Binary bodies that are cut off, lie about their contents, or hold what a tensor cannot."""

import json
import struct

import numpy as np
import pytest

from tests.support.formats import NPY, SAFETENSORS, output_of, to_npy, to_safetensors
from tests.support.tensors import assert_same

PATH = "/v1/ops/Transpose"
X = np.arange(6, dtype=np.int32).reshape(2, 3)


def npy_with(descr="'<i4'", shape="(2, 3)"):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + X.tobytes()


def entry(**changes):
    return {"dtype": "I32", "shape": [2, 3], "data_offsets": [0, 24]} | changes


def safetensors_with(header, data=None):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + (data or X.tobytes())


def test_the_hand_made_files_are_sound_until_changed(server):
    assert_same(output_of(server.post(PATH, npy_with(), NPY)), X.T)
    assert_same(output_of(server.post(PATH, safetensors_with({"x": entry()}), SAFETENSORS)), X.T)


@pytest.mark.parametrize(
    ("body", "media_type"), [(to_npy(X), NPY), (to_safetensors({"x": X}), SAFETENSORS)], ids=["npy", "safetensors"]
)
def test_a_file_cut_off_at_any_byte(server, body, media_type):
    for size in range(len(body)):
        server.post(PATH, body[:size], media_type).refused(400)


LYING_NPY = {
    "more elements than bytes": npy_with(shape="(2, 4)"),
    "negative extent": npy_with(shape="(-2, -3)"),
    "product wraps to the true size": npy_with(shape=f"({2**62 + 3}, 2)"),
    "extent past 64 bits": npy_with(shape=f"({2**64 + 6},)"),
    "rank 9": npy_with(shape="(1, 1, 1, 1, 1, 1, 1, 2, 3)"),
    "string width wraps": npy_with(descr=f"'<U{2**62 + 1}'"),
    "an expression for a shape": npy_with(shape="(2, 1 + 2)"),
    "header longer than the file": b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}",
    "unknown version": npy_with().replace(b"NUMPY\x01", b"NUMPY\x09"),
    "surrogate in a string": to_npy(np.array(["\ud800"])),
}


@pytest.mark.parametrize("fault", LYING_NPY)
def test_a_lying_npy(server, fault):
    server.post(PATH, LYING_NPY[fault], NPY).refused(400, 413, 422)


LYING_SAFETENSORS = {
    "header longer than the file": struct.pack("<Q", 2**64 - 1) + b"{}",
    "header not JSON": safetensors_with(b"{x}"),
    "header not an object": safetensors_with([]),
    "repeated name": safetensors_with(b'{"x": %s, "x": %s}' % ((json.dumps(entry()).encode(),) * 2)),
    "shape and offsets disagree": safetensors_with({"x": entry(shape=[2, 4])}),
    "offsets past the end": safetensors_with({"x": entry(shape=[2, 4], data_offsets=[0, 32])}),
    "offsets backwards": safetensors_with({"x": entry(data_offsets=[24, 0])}),
    "negative offset": safetensors_with({"x": entry(data_offsets=[-8, 16])}),
    "negative extent": safetensors_with({"x": entry(shape=[-2, -3])}),
    "product wraps to the true size": safetensors_with({"x": entry(shape=[2**62 + 3, 2])}),
    "trailing bytes": safetensors_with({"x": entry()}, X.tobytes() + b"\0"),
    "lengths past the rows": to_safetensors({"x": X, "x.lengths": np.array([1, 5])}),
    "lengths of nothing": to_safetensors({"x": X, "y.lengths": np.array([2])}),
    "args not JSON": to_safetensors({"x": X}, {"args": "{axes"}),
}


@pytest.mark.parametrize("fault", LYING_SAFETENSORS)
def test_a_lying_safetensors(server, fault):
    server.post(PATH, LYING_SAFETENSORS[fault], SAFETENSORS).refused(400, 413, 422)


def test_overlapping_tensors(server):
    server.post("/v1/ops/Stack", safetensors_with({"x0": entry(), "x1": entry()}), SAFETENSORS).refused(400)


def test_a_pickled_npy(server):
    server.post(PATH, to_npy(np.array([[1], [2, 3]], dtype=object)), NPY).refused(400, 415, 422, mentions="pickle")


@pytest.mark.parametrize("dtype", ["complex64", "datetime64[s]", "longdouble", "V2", "i4,f4"])
def test_an_npy_dtype_with_no_counterpart(server, dtype):
    server.post(PATH, to_npy(np.zeros(2, dtype)), NPY).refused(400, 415, 422)


def test_a_safetensors_dtype_with_no_counterpart(server):
    body = safetensors_with({"x": entry(dtype="F8_E4M3", shape=[24])})
    server.post(PATH, body, SAFETENSORS).refused(400, 415, 422, mentions="F8_E4M3")


@pytest.mark.parametrize("media_type", [NPY, SAFETENSORS])
def test_a_damaged_byte_is_never_a_server_error(server, rng, media_type):
    sound = npy_with() if media_type == NPY else safetensors_with({"x": entry()})
    for at in range(len(sound) - X.nbytes):
        damaged = bytearray(sound)
        damaged[at] = rng.choice(list(b"\0\xff9-,]'\""))
        reply = server.post(PATH, bytes(damaged), media_type)
        if reply.status != 200:
            reply.refused(400, 413, 415, 422)
