"""One step leaves the event loop, stops at its deadline, and gives back its memory. Time is the server's CPU time."""

import signal

import pytest

from tests.support.server import wait_until
from tests.support.stress import ENDLESS, cpu_seconds, occupy_a_worker
from tests.support.timeouts import assert_runs_out_of_time, given_enough_time

pytestmark = pytest.mark.threaded


def step(op, inputs, output, **args):
    return {"op": op, "inputs": inputs, "args": args, "outputs": [output]}


def pipeline(inputs, *steps):
    """The reply is only the shape of what the last step made."""
    return {"inputs": inputs, "steps": [*steps, step("Shape", steps[-1]["outputs"], "shape")], "outputs": ["shape"]}


def slow_remainders(side):
    """fmod takes a step for each bit between its operands' exponents."""
    return pipeline(
        {"huge": [1e308], "tiny": [3e-308]},
        step("Expand", ["huge"], "column", shape=[side, 1]),
        step("Expand", ["tiny"], "row", shape=[side]),
        step("Mod", ["column", "row"], "remainders", fmod=1),
    )


WIDE_CROSS = pipeline(
    {"key": [7]},
    step("Expand", ["key"], "keys", shape=[100_000]),
    step("HashedCross", ["keys"] * 20_000, "crossed", num_buckets=10),
)


def test_a_small_slow_job_leaves_the_loop(start_server, connect):
    """With the pool full, only a job that stays on the loop is answered."""
    server = start_server("--workers", "1", "--max-queue", "1")
    occupy_a_worker(server, connect(server))
    connect(server, ENDLESS)
    wait_until(lambda: b"\ntensord_queued_requests 1\n" in server.get("/metrics").body, "the queue is full")
    assert server.post("/v1/run", slow_remainders(2)).status == 200
    assert server.post("/v1/run", slow_remainders(350)).status == 503
    server.process.kill()
    server.expect_clean_exit(-signal.SIGKILL)


@pytest.mark.parametrize("body", [slow_remainders(3000), WIDE_CROSS], ids=["Mod", "HashedCross"])
@given_enough_time(0.3)
def test_one_step_stops_at_the_deadline(start_server, body, timeout):
    server = start_server("--request-timeout", str(timeout))
    before = cpu_seconds(server)
    assert_runs_out_of_time(server, body)
    assert cpu_seconds(server) - before < timeout + 1.2


def test_ragged_results_go_at_their_last_use(start_server):
    server = start_server("--max-request-memory", "24MiB")
    steps = [step("Expand", ["line"], "lines", shape=[50_000])]
    for i in range(100):
        steps.append(step("Tokenize", ["lines"], f"words{i}"))
        steps.append(step("HashedCross", [f"words{i}", "lines"], f"crossed{i}", num_buckets=10))
    assert server.post("/v1/run", pipeline({"line": ["a"]}, *steps)).status == 200
