"""The real tritonclient, against operators and stored pipelines."""

import asyncio

import farmhash
import numpy as np
import pytest
import tritonclient.http as triton
import tritonclient.http.aio as triton_aio
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from tests.support.pipelines import SHIPPED
from tests.support.server import Server

DTYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
DTYPES += ["bool", "float16", "float32", "float64"]


@pytest.fixture(scope="module")
def address(dispatch_flags):
    with Server(*dispatch_flags, "--pipelines", SHIPPED) as server:
        yield server.url.removeprefix("http://")


@pytest.fixture
def client(address):
    with triton.InferenceServerClient(address) as opened:
        yield opened


def tensor(name, array, binary=True):
    return triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype)).set_data_from_numpy(
        array, binary
    )


def profile_inputs():
    genres = np.array([b"Comedy", b"\xff\x00", b"Action"], object)
    return [tensor("genres", genres), tensor("genres.lengths", np.int64([2, 1]), binary=False)]


def assert_profile(result):
    ids = [[farmhash.fingerprint64(g) % 1000 for g in row] for row in ([b"Comedy", b"\xff\x00"], [b"Action"])]
    assert result.as_numpy("genre_ids").tolist() == [[*ids[0], 0], [*ids[1], 0, 0]]
    np.testing.assert_array_equal(result.as_numpy("age_scaled"), np.float32([30, 30]) * np.float32(0.01), strict=True)


@pytest.mark.parametrize("version", ["", "1"])
def test_health_and_metadata(client, version):
    assert (client.is_server_live(), client.is_server_ready()) == (True, True)
    assert [client.is_model_ready(*model) for model in [("profile", version), ("absent",), ("profile", "2")]] == [
        1,
        0,
        0,
    ]
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    metadata = client.get_model_metadata("profile", version)
    assert [tuple(port.values()) for port in metadata["inputs"] + metadata["outputs"]] == [
        ("genres", "BYTES", [-1]),
        ("genres.lengths", "INT64", [-1]),
        ("age", "FP32", [-1]),
        ("genre_ids", "INT64", [-1, 3]),
        ("age_scaled", "FP32", [-1]),
    ]
    first = client.get_model_config("profile", version)["input"][0]
    assert first == {"name": "genres", "data_type": "TYPE_STRING", "dims": [-1], "optional": True}


def test_every_listed_model_describes_itself(client):
    names = [model["name"] for model in client.get_model_repository_index()]
    assert {"din", "Transpose", "Lookup"} < set(names)
    for name in names:
        outputs = [port["name"] for port in client.get_model_metadata(name)["outputs"]]
        assert outputs
        assert outputs == [port["name"] for port in client.get_model_config(name)["output"]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_in_every_form(client, rng, dtype):
    x = rng.integers(0, 256, (3, 5 * np.dtype(dtype).itemsize), np.uint8).view(dtype)
    x = x.view(np.uint8) % 2 == 0 if dtype == "bool" else np.where(np.isnan(x), x.dtype.type(0), x)
    for binary_in, binary_out in (True, True), (True, False), (False, True), (False, False):
        outputs = [triton.InferRequestedOutput("output", binary_out)]
        result = client.infer("Transpose", [tensor("x", x, binary_in)], outputs=outputs, request_id="r1")
        np.testing.assert_array_equal(result.as_numpy("output"), x.T, strict=True)
        assert result.get_response()["id"] == "r1"


@pytest.mark.parametrize("axes", [[1, 0, 2], "1,0,2", "[1, 0, 2]"])
def test_args_travel_as_parameters(client, axes):
    x = np.arange(24, dtype=np.int32).reshape(2, 3, 4)
    parameters = {"axes": axes, "content_type": "np"}
    result = client.infer("Transpose", [tensor("x", x)], parameters=parameters, priority=1, timeout=5, sequence_id=7)
    np.testing.assert_array_equal(result.as_numpy("output"), x.transpose(1, 0, 2))


@pytest.mark.parametrize("compression", [None, "gzip", "deflate"])
def test_a_pipeline_with_mixed_inputs(client, compression):
    assert_profile(client.infer("profile", profile_inputs(), "1", request_compression_algorithm=compression))


def test_ragged_bytes_both_ways(client):
    x = np.array([b"\xff", b"", b"a\x00"], object)
    inputs = [tensor("x", x), tensor("y", np.zeros(3, np.int8)), tensor("y.offsets", np.int32([0, 2, 2, 3]))]
    result = client.infer("SequenceExpandAs", inputs)
    assert result.as_numpy("output").tolist() == [b"\xff", b"\xff", b"a\x00"]
    assert result.as_numpy("output.lengths").tolist() == [2, 0, 1]
    with pytest.raises(InferenceServerException, match=r"not UTF-8.*binary_data_output"):
        client.infer("SequenceExpandAs", inputs, outputs=[triton.InferRequestedOutput("output", binary_data=False)])


def test_the_asyncio_client(address):
    async def call():
        async with triton_aio.InferenceServerClient(address) as client:
            assert await client.is_server_ready()
            json_only = await client.infer("Transpose", [tensor("x", np.float32([np.nan, np.inf]), binary=False)])
            np.testing.assert_array_equal(json_only.as_numpy("output"), [np.nan, np.inf])
            return await asyncio.gather(*(client.infer("profile", profile_inputs()) for _ in range(8)))

    for result in asyncio.run(call()):
        assert_profile(result)
