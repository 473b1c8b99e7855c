"""A client that openapi-python-client generates from /openapi.json."""

import importlib
import subprocess
import sys

from tests.support.pipelines import SHIPPED, step, write_pipeline
from tests.support.program import environment
from tests.support.server import Server


def generate(document, folder):
    (folder / "openapi.json").write_bytes(document)
    (folder / "config.json").write_text('{"post_hooks": []}')  # they only format the code
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--path", "openapi.json", "--meta", "none"]
    command += ["--config", "config.json", "--output-path", "generated"]
    done = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    # It cannot send text or Arrow, so it passes over those media types, and says so. It must have nothing else to say.
    headings = ("Generating ", "Warning(s) encountered", "WARNING parsing POST /v1/pipelines/", "If you believe")
    quoted_json = ("{", " ", "}")
    lines = (done.stdout + done.stderr).splitlines()
    remarks = {line for line in lines if line and not line.startswith(headings + quoted_json)}
    text_types = ["text/csv", "text/tab-separated-values", "application/x-ndjson", "application/jsonl"]
    arrow_types = ["application/vnd.apache.arrow.stream", "application/vnd.apache.arrow.file"]
    assert remarks <= {f"Unsupported content type {name}" for name in text_types + arrow_types}


def test_it_calls_an_operator_and_a_pipeline_of_the_same_name(tmp_path, monkeypatch):
    inputs = {
        "x": {"dtype": "float64", "shape": [-1], "default": float("nan")},
        "k": {"dtype": "float64", "default": 2},
    }
    folder = write_pipeline(
        tmp_path / "pipelines", "Transpose", inputs=inputs, steps=[step("Mul", "x k", "y")], outputs=["y"]
    )
    for shipped in SHIPPED.rglob("*.*"):
        copy = folder / shipped.relative_to(SHIPPED)
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(shipped.read_bytes())
    monkeypatch.syspath_prepend(tmp_path)
    with Server("--pipelines", folder) as server:
        document = server.get("/openapi.json").ok()
        generate(document.body, tmp_path)
        importlib.invalidate_caches()
        from generated import Client, models
        from generated.api.operators import transpose
        from generated.api.pipelines import pipeline_transpose

        modules = list((tmp_path / "generated/api").glob("*/[!_]*.py"))
        assert len(modules) == sum(map(len, document.json()["paths"].values()))
        with Client(server.url, httpx_args={"trust_env": False}) as client:
            body = models.TransposeBody.from_dict({"inputs": {"x": [[1, 2]]}})
            assert transpose.sync(client=client, body=body).outputs["output"].data == [[1], [2]]
            body = models.PipelineTransposeBody.from_dict({"records": [{"x": 1.5}, {"x": 4, "k": 3}]})
            assert pipeline_transpose.sync(client=client, body=body).outputs["y"].data == [3.0, 12.0]
