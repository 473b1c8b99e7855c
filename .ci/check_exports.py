"""check_exports.py SERVER CASES CORPUS: holds the exporter to real jobs, and to a harvested corpus of transformers.

CASES is the folder with jobs.py, its data, and corpus/score.py. The package with its engine must be importable.
"""

import contextlib
import importlib
import io
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
import tensord

LEAST_SHARE = 0.9
MOST_ADULT_STEPS = 59
TOLERANCE = 1e-12

# For each job: its file of data, what `export` must be told about that file, and whether its result must be exact.
JOBS: dict[str, tuple[str, dict[str, Any], bool]] = {
    "adult": ("adult", {name: {"missing": ["?"]} for name in ("workclass", "occupation", "native-country")}, False),
    "taxi": ("taxi", {}, False),
    "messages": ("sms", {"x": {"from": "/text"}}, True),
    "keras_features": ("adult", {}, True),
}


@contextlib.contextmanager
def serving(binary: str, folder: Path) -> Iterator[str]:
    command = [binary, "--host", "127.0.0.1", "--port", "0", "--pipelines", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def posted(url: str, body: bytes, content_type: str, width: int) -> Any:
    request = urllib.request.Request(url, body, {"Content-Type": content_type})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        outputs = json.load(reply)["outputs"]
    if "features" in outputs:
        return np.array(outputs["features"]["data"], outputs["features"]["dtype"])
    indices, values = outputs["indices"]["data"], outputs["values"]["data"]
    ends = np.cumsum([0, *map(len, indices)])
    return scipy.sparse.csr_array((np.concatenate(values), np.concatenate(indices), ends), (len(indices), width))


def check_same(got: Any, want: Any, exact: bool) -> None:
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got.dtype, got.shape)
    if scipy.sparse.issparse(want):
        assert (got != want).nnz == 0
    else:
        np.testing.assert_allclose(got, want, *([0, 0] if exact else [TOLERANCE, TOLERANCE]))


def check_job(jobs: Any, name: str, binary: str, folder: Path) -> None:
    data_name, keys, exact = JOBS[name]
    fitted, data = getattr(jobs, name)()
    path, start = folder / f"{name}.json", time.perf_counter()
    tensord.export(fitted, jobs.half(data), path, inputs=keys)
    seconds, steps = time.perf_counter() - start, len(json.loads(path.read_text())["steps"])
    report = tensord.verify(fitted, data, path)
    assert report.exact if exact else report.ok, str(report)
    assert name != "adult" or steps <= MOST_ADULT_STEPS, steps

    want, text = jobs.expected(fitted, data), (jobs.DATA / f"{data_name}.csv").read_bytes()
    records = json.dumps(pd.read_csv(io.BytesIO(text)).to_dict("records")).encode()
    with serving(binary, folder) as url:
        for body, content_type in (text, "text/csv"), (records, "application/json"):
            check_same(posted(f"{url}/v1/pipelines/{name}", body, content_type, want.shape[1]), want, exact)
    print(f"{name}: {len(data):,} rows agree; {steps} steps, exported in {seconds:.1f} s", flush=True)


def check_corpus(score: Any, corpus: str) -> None:
    verdicts = list(score.results(corpus, "tensord"))
    faults = [verdict for verdict in verdicts if verdict[1] in ("WRONG", "crashed")]
    exact, close = (sum(verdict == kind for _, verdict, _ in verdicts) for kind in ("exact", "close"))
    print(f"corpus: {exact} exact and {close} close, of {len(verdicts)}")
    assert not faults, faults
    assert exact + close >= LEAST_SHARE * len(verdicts) > 0


def main(binary: str, cases: str, corpus: str) -> None:
    sys.dont_write_bytecode = True
    sys.path += [cases, f"{cases}/corpus"]
    for name in JOBS:
        with tempfile.TemporaryDirectory() as folder:
            check_job(importlib.import_module("jobs"), name, binary, Path(folder))
    check_corpus(importlib.import_module("score"), corpus)


if __name__ == "__main__":
    main(*sys.argv[1:])
