"""Runs the cases of each kind of model."""

from collections.abc import Iterator

from bench.models import symmetric_trees, trees
from bench.report import Result
from bench.settings import Settings
from bench.timing import keep_freed_memory


def run(settings: Settings) -> Iterator[Result]:
    keep_freed_memory()
    yield from trees.run(settings)
    yield from symmetric_trees.run(settings)
