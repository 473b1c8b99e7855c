# mypy: disable-error-code="import-not-found, import-untyped"
"""Checks that each peer gives our answer, then times them in turn: over HTTP, and in process."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import tensord
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from bench.exports import data, per_value, wide
from bench.exports.fitted import save_features, save_model
from bench.kernels.arrays import Array
from bench.peers.onnx_session import one_thread_session
from bench.report import Figure, Result, microseconds
from bench.rounds import Samples, Spread, interleave, ratios
from bench.service.against_fastapi import serve_fastapi
from bench.service.answers import answer
from bench.service.client import ARROW, Request, cost, post, series
from bench.service.saved_requests import save_request
from bench.service.tensord import serve
from bench.service.workloads import SMALL_CONNECTIONS
from bench.settings import BenchError, Settings
from bench.timing import keep_freed_memory, seconds_per_call

ONNX, SKLEARN = "ONNX Runtime", "scikit-learn"
TENFOLD = "tensord on ten times the rows"
# ONNX Runtime computes in float32. scikit-learn's exponential differs in the last bits.
TOLERANCES = {ONNX: 1e-6, SKLEARN: 1e-14}
MESSAGES = 2000


def check_answer(case: str, peer: str, theirs: Array, ours: Array) -> None:
    if ours.shape != theirs.shape or not np.allclose(ours, theirs, TOLERANCES[peer], TOLERANCES[peer]):
        raise BenchError(f"{case}: the answers of {peer} and tensord differ")


def result(case: str, seconds: Mapping[str, Samples], targets: Mapping[str, float]) -> Result:
    figures = [microseconds("tensord CPU", seconds["tensord"])]
    for peer, target in targets.items():
        speedups = ratios(seconds[peer], seconds["tensord"])
        figures.append(Figure(f"speed over {peer}", Spread.of(speedups), at_least=target))
    if TENFOLD in seconds:
        figures.append(Figure("CPU at 10 times the rows", Spread.of(ratios(seconds[TENFOLD], seconds["tensord"]))))
    return Result(case, figures, {"seconds": seconds})


def time_calls(calls: Mapping[str, Callable[[], object]], settings: Settings) -> Mapping[str, Samples]:
    return interleave({name: partial(seconds_per_call, call) for name, call in calls.items()}, settings.rounds)


def over_http(rows: int, targets: Mapping[str, float], case: str, folder: Path, settings: Settings) -> Result:
    table, labels = data.adult(settings.data)
    save_model(table, labels, folder)
    records = table.head(rows).to_dict("records")
    request, larger = (Request.of_json("/v1/pipelines/adult", {"records": records * copies}) for copies in (1, 10))
    save_request(settings, case, request)
    with ExitStack() as stack:
        servers = {"tensord": stack.enter_context(serve(settings, pipelines=folder / "pipelines"))}
        ours = answer(servers["tensord"], request)["predict_proba"]
        for peer, file in (ONNX, "adult.onnx"), (SKLEARN, "adult.pickle"):
            servers[peer] = stack.enter_context(serve_fastapi({"ADULT_FILE": str(folder / file)}, "adult_app"))
            check_answer(case, peer, answer(servers[peer], request)["predict_proba"], ours)
        for server in servers.values():
            series(server, request)
        connections = SMALL_CONNECTIONS if rows == 1 else 1
        contenders = {name: partial(cost, server, request, connections) for name, server in servers.items()}
        # Under load, it would be charged for many requests that were still queued when the count ended.
        contenders[SKLEARN] = partial(series, servers[SKLEARN], request)
        if rows > 1:
            contenders[TENFOLD] = partial(series, servers["tensord"], larger)
        costs = interleave(contenders, settings.rounds)
    return result(case, {name: [sample.cpu for sample in samples] for name, samples in costs.items()}, targets)


def as_arrow(rows: int, output: str, case: str, folder: Path, settings: Settings) -> Result:
    table, labels = data.adult(settings.data)
    if output == "features":
        save_features(table, folder)
    else:
        save_model(table, labels, folder)
    batch, sink = pa.Table.from_pandas(table.head(rows), preserve_index=False), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_table(batch)
    arrow = Request("/v1/pipelines/adult", ARROW, sink.getvalue().to_pybytes())
    text = Request.of_json(arrow.path, {"records": batch.to_pylist()})
    with serve(settings, pipelines=folder / "pipelines") as server:
        ours = pa.ipc.open_stream(post(server, arrow)).read_all()[output].to_pylist()
        in_json = answer(server, text)[output]
        if not np.array_equal(np.array(ours, in_json.dtype), in_json):
            raise BenchError(f"{case}: the answers in Arrow and in JSON differ")
        contenders = {"tensord": partial(series, server, arrow), "JSON": partial(series, server, text)}
        costs = interleave(contenders, settings.rounds)
    return result(case, {name: [sample.cpu for sample in samples] for name, samples in costs.items()}, {"JSON": 2})


def in_process(rows: int, case: str, folder: Path, settings: Settings) -> Result:
    table, _ = data.adult(settings.data)
    save_features(table, folder)
    path = folder / "pipelines/adult.json"
    session = one_thread_session((folder / "adult.onnx").read_bytes())
    columns = [np.array(table[name][:rows], np.float32 if name in data.NUMBERS else object)[:, None] for name in table]
    # Each side spells the names in its own way.
    our_inputs = dict(zip(json.loads(path.read_text())["inputs"], columns, strict=True))
    their_inputs = {x.name: column for x, column in zip(session.get_inputs(), columns, strict=True)}
    pipeline = tensord.load(path)
    calls = {"tensord": partial(pipeline.run, our_inputs), ONNX: partial(session.run, None, their_inputs)}
    check_answer(case, ONNX, session.run(None, their_inputs)[0], np.asarray(pipeline.run(our_inputs)["features"]))
    if rows > 1:
        calls[TENFOLD] = partial(pipeline.run, {name: np.tile(x, (10, 1)) for name, x in our_inputs.items()})
    return result(case, time_calls(calls, settings), {ONNX: 2})


def tf_idf(case: str, folder: Path, settings: Settings) -> Result:
    messages, labels = data.messages(settings.data)
    fitted, batch = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(messages, labels), messages[:MESSAGES]
    tensord.export(fitted, batch, folder / "messages.json", outputs=["predict_proba"])
    pipeline = tensord.load(folder / "messages.json")
    check_answer(case, SKLEARN, fitted.predict_proba(batch), np.asarray(pipeline.run({"x": batch})["predict_proba"]))
    calls = {"tensord": partial(pipeline.run, {"x": batch}), SKLEARN: partial(fitted.predict_proba, batch)}
    calls[TENFOLD] = partial(pipeline.run, {"x": batch * 10})
    return result(case, time_calls(calls, settings), {SKLEARN: 8})


def principal_components(shape: tuple[int, int], count: int, case: str, folder: Path, settings: Settings) -> Result:
    x = np.random.default_rng(0).standard_normal(shape, np.float32)
    fitted = PCA(count, random_state=0).fit(x)
    tensord.export(fitted, x[:200], folder / "pca.json")
    pipeline = tensord.load(folder / "pca.json")
    if not np.allclose(np.asarray(pipeline.run({"x": x})["features"]), fitted.transform(x), atol=1e-4):
        raise BenchError(f"{case}: the answers of {SKLEARN} and tensord differ")
    with threadpool_limits(1):
        seconds = time_calls(
            {"tensord": partial(pipeline.run, {"x": x}), SKLEARN: partial(fitted.transform, x)}, settings
        )
    return result(case, seconds, {SKLEARN: 0.7})


CASES: dict[str, Callable[[str, Path, Settings], Result]] = {
    "Adult to probabilities over HTTP, 1 record": partial(over_http, 1, {ONNX: 6, SKLEARN: 250}),
    "Adult to probabilities over HTTP, 512 records": partial(over_http, 512, {ONNX: 5, SKLEARN: 20}),
    "Adult to probabilities over HTTP, 512 records as Arrow": partial(as_arrow, 512, "predict_proba"),
    "Scaler and one-hot over HTTP, 512 records as Arrow": partial(as_arrow, 512, "features"),
    "Scaler and one-hot in process, 1 row": partial(in_process, 1),
    "Scaler and one-hot in process, 512 rows": partial(in_process, 512),
    f"TF-IDF and a linear model, {MESSAGES:,} messages": tf_idf,
    "PCA in process, 512x300 float32 to 50": partial(principal_components, (512, 300), 50),
    "PCA in process, 20,000x100 float32 to 10": partial(principal_components, (20_000, 100), 10),
    **per_value.CASES,
    **wide.CASES,
}


def run(settings: Settings) -> Iterator[Result]:
    keep_freed_memory()
    for case, measure in CASES.items():
        if settings.only in case:
            with tempfile.TemporaryDirectory() as folder:
                yield measure(case, Path(folder), settings)
