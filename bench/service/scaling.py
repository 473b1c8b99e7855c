"""Server CPU and memory at 1, 10 and 100 times a usual size. Linear growth is 10x a step."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

import numpy as np

from bench.features import peers
from bench.peers import recipes
from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service import tensord, workloads
from bench.service.answers import answer, check_same
from bench.service.client import Request, post, series
from bench.service.saved_requests import save_request
from bench.settings import Settings

FACTORS = (1, 10, 100)
SAMPLE_SECONDS = 0.05
COLUMNS = 500

Work = tuple[Request, recipes.Tensors]
"""A request and its right answer."""


def binary_tensor(elements: int) -> Work:
    shape = (elements // COLUMNS, COLUMNS)
    return workloads.binary_transpose(*shape), {"output": workloads.matrix(*shape).T}


def json_tensor(elements: int) -> Work:
    shape = (elements // COLUMNS, COLUMNS)
    return workloads.json_transpose(*shape), {"output": workloads.matrix(*shape).T}


def strings(count: int) -> Work:
    """The vocabulary grows with the keys, and is indexed by the request."""
    positions = np.random.default_rng(0).permutation(count)
    words = [f"item_{number}" for number in range(count)]
    inputs = {"x": [words[position] for position in positions], "vocabulary": words}
    return Request.of_json("/v1/ops/Lookup", {"inputs": inputs}), {"output": positions + 1}


def inputs(count: int) -> Work:
    rows = np.arange(count * 16).reshape(count, -1)
    named = {f"x{number}": row for number, row in enumerate(rows.tolist())}
    return Request.of_json("/v1/ops/Stack", {"inputs": named}), {"output": rows}


def steps(count: int) -> Work:
    x, last = np.arange(16), f"v{count}"
    chain = [{"op": "Add", "inputs": [f"v{number}", "one"], "outputs": [f"v{number + 1}"]} for number in range(count)]
    body = {"inputs": {"v0": x.tolist(), "one": 1}, "steps": chain, "outputs": [last]}
    return Request.of_json("/v1/run", body), {last: x + count}


def histories(count: int) -> Work:
    request = workloads.lengths_pad(count)
    return request, recipes.lengths_pad(json.loads(request.body)["inputs"]["x"], workloads.LONGEST_HISTORY)


def lines(count: int) -> Work:
    return workloads.criteo(count), recipes.criteo(workloads.criteo_lines(count))


def hashed(count: int) -> Work:
    keys = [f"item_{number}" for number in range(count)]
    request = Request.of_json("/v1/ops/HashBucket", {"args": {"num_buckets": count}, "inputs": {"x": keys}})
    return request, {"output": np.asarray(peers.hash_bucket(np.array(keys, object), count)())}


def records(count: int) -> Work:
    return workloads.din(count), recipes.din(workloads.din_records(count))


CASES: dict[str, tuple[Callable[[int], Work], int]] = {
    "Binary Transpose, {:,} elements": (binary_tensor, 250_000),
    "JSON Transpose, {:,} elements": (json_tensor, 10_000),
    "Lookup, {:,} strings": (strings, 10_000),
    "Stack, {:,} inputs": (inputs, 100),
    "Inline pipeline, {:,} steps": (steps, 100),
    "HashBucket, {:,} strings": (hashed, 10_000),
    "LengthsPad, {:,} histories": (histories, 256),
    "Criteo, {:,} lines": (lines, 512),
    "DIN, {:,} records": (records, 50),
}


def request_megabytes(settings: Settings, request: Request) -> float:
    """What the first request adds to a new server's peak."""
    with tensord.serve(settings) as server:
        idle = server.resident_bytes()
        post(server, request)
        return (server.peak_resident_bytes() - idle) / 1e6


def measure(works: dict[str, Work], settings: Settings) -> Result:
    with ExitStack() as stack:
        timers, gauges = {}, {}
        for case, (request, expected) in works.items():
            save_request(settings, case, request)
            server = stack.enter_context(tensord.serve(settings))
            check_same(case, "the reference", expected, answer(server, request))
            timers[case] = partial(series, server, request, SAMPLE_SECONDS)
            gauges[case] = partial(request_megabytes, settings, request)
        seconds = {case: [cost.cpu for cost in costs] for case, costs in interleave(timers, settings.rounds).items()}
    megabytes = interleave(gauges, settings.rounds)

    usual, tenfold, hundredfold = works
    figures = [
        microseconds("CPU", seconds[usual]),
        Figure("at 10 times the size", Spread.of(ratios(seconds[tenfold], seconds[usual]))),
        Figure("at 10 times that", Spread.of(ratios(seconds[hundredfold], seconds[tenfold]))),
        Figure("memory, over that last step", Spread.of(ratios(megabytes[hundredfold], megabytes[tenfold]))),
    ]
    return Result(usual, figures, {"seconds": seconds, "megabytes": megabytes})


def run(settings: Settings) -> Iterator[Result]:
    for name, (make, usual) in CASES.items():
        sizes = {name.format(usual * factor): usual * factor for factor in FACTORS}
        if any(settings.only in case for case in sizes):
            yield measure({case: make(size) for case, size in sizes.items()}, settings)
