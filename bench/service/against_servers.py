"""Server CPU per request against MLServer and Triton, under the same Open Inference Protocol requests."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from bench.report import Figure, Result, microseconds
from bench.rounds import Spread, interleave, ratios
from bench.service import model_servers, tensord, workloads
from bench.service.answers import answer, check_same
from bench.service.client import Request, series
from bench.service.saved_requests import save_request
from bench.settings import BenchError, Settings

PEERS = {"MLServer": model_servers.mlserver, "Triton": model_servers.triton}


def infer(model: str, name: str, datatype: str, shape: list[int], data: object) -> Request:
    tensor = {"name": name, "datatype": datatype, "shape": shape, "data": data}
    return Request.of_json(f"/v2/models/{model}/infer", {"inputs": [tensor]})


def transpose(rows: int, columns: int) -> Request:
    data = workloads.shortest_floats(workloads.matrix(rows, columns).ravel())
    return infer("Transpose", "x", "FP32", [rows, columns], data)


def criteo(batch: int) -> Request:
    return infer("criteo", "lines", "BYTES", [batch], workloads.criteo_lines(batch))


CASES: dict[str, Callable[[], Request]] = {
    "/v2 2x3 Transpose": partial(transpose, 2, 3),
    "/v2 250x260 Transpose": partial(transpose, 250, 260),
    "/v2 Criteo, batch of 1": partial(criteo, 1),
    "/v2 Criteo, batch of 512": partial(criteo, 512),
}


def run(settings: Settings) -> Iterator[Result]:
    requests = {case: make() for case, make in CASES.items() if settings.only in case}
    if not requests:
        return
    with ExitStack() as stack:
        ours, peers = stack.enter_context(tensord.serve(settings)), {}
        for name, serve in PEERS.items():
            try:
                peers[name] = stack.enter_context(serve(settings))
            except BenchError as error:
                yield Result(name, [], note=f"did not run: {error}")
        for case, request in requests.items():
            save_request(settings, case, request)
            for name, peer in peers.items():
                check_same(case, name, answer(peer, request), answer(ours, request))
            contenders = {name: partial(series, server, request) for name, server in {"tensord": ours, **peers}.items()}
            cpu = {name: [c.cpu for c in costs] for name, costs in interleave(contenders, settings.rounds).items()}
            figures = [Figure(f"speed over {name}", Spread.of(ratios(cpu[name], cpu["tensord"]))) for name in peers]
            yield Result(case, [*figures, microseconds("tensord CPU", cpu["tensord"])])
