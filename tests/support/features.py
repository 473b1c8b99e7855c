"""Ragged batches and plain requests for the tests of the feature operators."""

import numpy as np

from tests.support.formats import output_of
from tests.support.tensors import Ragged


def ragged(sequences, dtype):
    rows = [item for sequence in sequences for item in sequence]
    return Ragged(np.array(rows, dtype), np.array([len(sequence) for sequence in sequences], np.int64))


def random_words(rng, count, letters="abcé日 ", longest=40):
    return ["".join(rng.choice(list(letters), rng.integers(longest + 1))) for _ in range(count)]


def random_split(rng, rows, batch=12):
    """Cuts rows into sequences, of which the first is empty."""
    cuts = np.sort(rng.integers(len(rows) + 1, size=batch - 2))
    return Ragged(rows, np.diff([0, 0, *cuts, len(rows)]))


def typed(dtype, data):
    return {"dtype": dtype, "data": data}


def hollow(dtype, *shape):
    """A tensor with no elements, whatever its other extents."""
    return {"dtype": dtype, "shape": shape, "data": []}


def send(server, op, inputs, args):
    return server.post("/v1/run", {"op": op, "inputs": inputs, "args": args})


def run_plain(server, op, inputs, **args):
    """Inputs go as they are written, so their dtypes may be left to inference."""
    return output_of(send(server, op, inputs, args))
