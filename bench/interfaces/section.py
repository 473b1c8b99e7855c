# mypy: disable-error-code="import-not-found, import-untyped"
"""Times each interface in turn with the library, after checking that it gives the library's probabilities."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import tensord
from tensord._backfill.run import backfill

from bench.interfaces.notebook import TRAINING_ROWS, fitted_model, subscribers
from bench.report import Figure, Result
from bench.rounds import Spread, interleave, ratios
from bench.service.client import ARROW, JSON, Request, connect
from bench.service.process import Server
from bench.service.tensord import serve
from bench.settings import BenchError, Settings
from bench.timing import seconds_per_call

SIZES = {"1 row": 1, "512 rows": 512, "100,000 rows": 100_000}
NAME, OUTPUT, LIBRARY = "churn", "predict_proba", "library"


@dataclass(frozen=True)
class Interface:
    call: Callable[[], Any]
    answer: Callable[[Any], Any] = itemgetter(OUTPUT)
    """The probabilities, from what `call` gave."""
    clock: Callable[[], float] = time.process_time
    target: float | None = 1


def _column(table: pa.Table) -> Any:
    return table[OUTPUT].to_pylist()


def _in_json(body: memoryview) -> Any:
    return json.loads(bytes(body))["outputs"][OUTPUT]["data"]


def _in_stream(body: memoryview) -> Any:
    return _column(pa.ipc.open_stream(body).read_all())


def _stream(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def in_process(frame: pd.DataFrame, folder: Path) -> dict[str, Interface]:
    pipeline, table = tensord.load(folder / f"{NAME}.json"), pa.Table.from_pandas(frame)
    source, target = folder / "in.parquet", folder / "out.parquet"
    pq.write_table(table, source)
    fill = partial(backfill, pipeline, source, target, keep=[], rejects=None)
    return {
        "`run`, records": Interface(partial(pipeline.run, table.to_pylist())),
        "`run`, NumPy": Interface(partial(pipeline.run, {name: frame[name].to_numpy() for name in frame})),
        "`run`, pandas": Interface(partial(pipeline.run, frame)),
        "`transform`": Interface(partial(pipeline.transform, table), _column),
        "Back-fill, Parquet": Interface(fill, lambda _: _column(pq.read_table(target)), target=None),
    }


def over_http(frame: pd.DataFrame, server: Server, connections: ExitStack) -> dict[str, Interface]:
    def posting(content_type: str, body: bytes) -> Interface:
        exchange = connections.enter_context(connect(server, Request(f"/v1/pipelines/{NAME}", content_type, body)))
        return Interface(exchange, _in_stream if content_type == ARROW else _in_json, server.own_cpu_seconds, None)

    def both_sides() -> float:
        return server.own_cpu_seconds() + time.process_time()

    client = tensord.Client(server.url)
    return {
        "HTTP, JSON": posting(JSON, frame.to_json(orient="records").encode()),
        "HTTP, CSV": posting("text/csv", frame.to_csv(index=False).encode()),
        "HTTP, Arrow": posting(ARROW, _stream(pa.Table.from_pandas(frame))),
        "Python client, pandas": Interface(partial(client.pipeline, NAME, frame), clock=both_sides, target=None),
    }


def measure(library: Callable[[], Any], interfaces: dict[str, Interface], rounds: int) -> dict[str, list[float]]:
    expected = library()
    timed = {LIBRARY: partial(seconds_per_call, library, time.process_time)}
    for name, interface in interfaces.items():
        if not np.array_equal(np.ravel(interface.answer(interface.call())), expected.ravel()):
            raise BenchError(f"{name}: the answers of scikit-learn and tensord differ")
        timed[name] = partial(seconds_per_call, interface.call, interface.clock)
    return interleave(timed, rounds)


def run(settings: Settings) -> Iterator[Result]:
    if settings.isa != "auto":
        yield Result("interfaces", [], note="are not measured: in process, the engine picks its own instruction set.")
        return
    model = fitted_model()
    figures: dict[str, list[Figure]] = {}
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        tensord.export(model, subscribers(TRAINING_ROWS), folder / f"{NAME}.json", outputs=[OUTPUT])
        with serve(settings, pipelines=folder) as server:
            for size, rows in SIZES.items():
                frame = subscribers(rows)
                with ExitStack() as connections:
                    every = in_process(frame, folder) | over_http(frame, server, connections)
                    chosen = {name: interface for name, interface in every.items() if settings.only in name}
                    seconds = measure(partial(model.predict_proba, frame), chosen, settings.rounds)
                for name, interface in chosen.items():
                    speed = Spread.of(ratios(seconds[LIBRARY], seconds[name]))
                    figures.setdefault(name, []).append(Figure(f"speed on {size}", speed, at_least=interface.target))
    for name, speeds in figures.items():
        yield Result(name, speeds)
