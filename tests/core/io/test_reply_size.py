"""Views take no memory, but a reply that is made of them is limited all the same."""

import pytest

from tests.support.pipelines import step, write_pipeline

COUNT = 1 << 17  # of float64, so 1 MiB


def views(count):
    steps = [step("Expand", "x", "wide", shape=[COUNT])]
    steps += [step("Reshape", "wide", f"v{i}", shape=[-1, 1]) for i in range(count)]
    return {"steps": steps, "outputs": [f"v{i}" for i in range(count)]}


def ask(server, form, count):
    if form != "protocol":
        return server.post("/v1/run", {"inputs": {"x": [0.5]}} | views(count), accept=form)
    tensor = {"name": "x", "datatype": "FP64", "shape": [1], "data": [0.5]}
    return server.post(f"/v2/models/p{count}/infer", {"inputs": [tensor], "parameters": {"binary_data_output": True}})


@pytest.mark.parametrize("form", ["application/x-safetensors", "application/json", "protocol"])
def test_many_views_of_one_tensor(start_server, tmp_path, form):
    for count in (3, 30):
        write_pipeline(tmp_path, f"p{count}", inputs={"x": {"dtype": "float64"}}, **views(count))
    server = start_server("--pipelines", tmp_path, "--max-request-memory", "4MiB")
    assert len(ask(server, form, 3).ok().body) > 2 << 20
    ask(server, form, 30).refused(413, mentions="--max-request-memory")


def test_a_stored_constant_as_npy(start_server, tmp_path):
    write_pipeline(tmp_path, constants={"x": [0.5]}, **views(1))
    server = start_server("--pipelines", tmp_path, "--max-request-memory", "512KiB")
    server.post("/v1/pipelines/p", {}, accept="application/x-npy").refused(413, mentions="--max-request-memory")
