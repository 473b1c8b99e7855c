"""Counts the outcomes of many generated exports. scripts/generated-exports runs it."""

import argparse
import collections
import contextlib
import importlib
import re
import sys

VERDICTS = ("right", "wrong", "crashed", "refused")


def main():
    parser = argparse.ArgumentParser(prog="scripts/generated-exports")
    parser.add_argument("kind", choices=["functions", "values", "polars", "pipelines"])
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0, help="that of the first case; each later one has the next")
    options = parser.parse_args()
    outcome = importlib.import_module(f"tests.support.generated_{options.kind}").outcome
    counts, rows_at_edges = collections.Counter(), 0
    with contextlib.suppress(KeyboardInterrupt):
        for seed in range(options.seed, options.seed + options.count):
            verdict, detail = outcome(seed)
            counts[verdict] += 1
            if at_edges := re.search(r"(\d+) rows refused at an edge", detail):
                rows_at_edges += int(at_edges[1])
            if verdict != "right" or at_edges:
                print(f"seed {seed}, {verdict}: {detail}", flush=True)
    total = sum(counts.values())
    print(f"{total} {options.kind}: " + ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS))
    if rows_at_edges:
        print(f"{rows_at_edges} rows refused at an edge")
    return int(total < options.count or counts["wrong"] + counts["crashed"] > 0 or counts["refused"] > total / 10)


if __name__ == "__main__":
    sys.exit(main())
