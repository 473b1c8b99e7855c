"""Geohash against its definition, in exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

from tests.support.formats import run_op
from tests.support.tensors import Ragged, assert_same


def geohash(latitude, longitude, precision):
    axes = [
        [Fraction(float(angle)), Fraction(-most), Fraction(most)] for angle, most in ((longitude, 180), (latitude, 90))
    ]
    bits = ""
    for i in range(5 * precision):
        angle, low, high = axis = axes[i % 2]
        middle = (low + high) / 2
        bits += "01"[angle >= middle]
        axis[1 if angle >= middle else 2] = middle
    return "".join("0123456789bcdefghjkmnpqrstuvwxyz"[int(bits[i : i + 5], 2)] for i in range(0, len(bits), 5))


def angles(rng, most, dtype):
    cells = 2.0 ** rng.integers(1, 31, 40)
    edges = (np.floor(rng.uniform(-1, 1, 40) * cells) / cells * most).astype(dtype)
    edges = np.append(edges, np.array([0, most, -most], dtype))
    beside = [np.nextafter(edges, dtype(end)) for end in (most, -most)]
    return rng.permutation(np.concatenate([edges, *beside, rng.uniform(-most, most, 40).astype(dtype)]))


@pytest.mark.parametrize(("dtype", "precision"), [(np.float64, 12), (np.float64, 1), (np.float32, 9), (np.float16, 6)])
def test_points_on_and_beside_edges(server, rng, dtype, precision):
    latitude, longitude = angles(rng, 90, dtype), angles(rng, 180, dtype)
    got = run_op(server, "Geohash", {"latitude": latitude, "longitude": longitude}, {"precision": precision})
    assert got.tolist() == [geohash(*point, precision) for point in zip(latitude, longitude, strict=True)]


def test_inputs_pair_as_in_add(server):
    latitude, longitude = np.array([57.64911, -3.0, 12.5]), np.array([10.40744, -70.0])
    want = np.array([[geohash(north, east, 7) for east in longitude] for north in latitude])
    assert want[0, 0] == "u4pruyd"
    assert_same(run_op(server, "Geohash", {"latitude": latitude[:, None], "longitude": longitude}), want)
    lengths = np.array([2, 0, 1])
    got = run_op(server, "Geohash", {"latitude": Ragged(latitude, lengths), "longitude": np.array(longitude[0])})
    assert_same(got, Ragged(want[:, 0], lengths))


@pytest.mark.parametrize(("name", "value"), [("latitude", 90.001), ("longitude", -181), ("longitude", float("nan"))])
def test_a_point_off_the_globe(server, name, value):
    inputs = {"latitude": [0, 0], "longitude": [0, 0], name: [0, value]}
    server.post("/v1/ops/Geohash", {"inputs": inputs}).refused(422, mentions=["row 1", name])
