"""The sections, and how one is run."""

import importlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from bench.report import Result, results_path, save
from bench.settings import Settings

# Each module has run(settings), which yields results.
SECTIONS = {
    "fastapi": "bench.service.against_fastapi",
    "exports": "bench.exports.section",
    "models": "bench.models.section",
    "interfaces": "bench.interfaces.section",
    "http": "bench.service.small_requests",
    "servers": "bench.service.against_servers",
    "rows": "bench.service.rows",
    "counters": "bench.service.counters",
    "bad-records": "bench.service.bad_records",
    "numbers": "bench.numbers.section",
    "kernels": "bench.kernels.section",
    "features": "bench.features.section",
    "operators": "bench.operators.section",
    "transform": "bench.transform.section",
    "back-fill": "bench.backfill.section",
    "frames": "bench.frames.section",
    "cores": "bench.service.cores",
    "scaling": "bench.service.scaling",
    "memory": "bench.service.peak_memory",
    "overload": "bench.service.overload",
}


def _run_here(section: str, settings: Settings) -> list[Result]:
    results: list[Result] = []
    for result in importlib.import_module(SECTIONS[section]).run(settings):
        print(result, flush=True)
        results.append(result)
    return results


def run_section(section: str, settings: Settings) -> list[Result]:
    """In a process of its own, so that one section's libraries and malloc settings do not reach the next."""
    print(f"\n== {section}", flush=True)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        results = process.submit(_run_here, section, settings).result()
    # A selection must not replace the whole section's results.
    path = results_path(settings, f"{section}-only" if settings.only else section)
    save(path, settings, results)
    print(f"Saved in {path}")
    return results
