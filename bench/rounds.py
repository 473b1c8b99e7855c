"""Interleaved rounds. A shared machine drifts, so only figures of the same round are divided by each other."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

Samples = Sequence[float]
"""One figure a round."""
Sample = TypeVar("Sample")


@dataclass(frozen=True)
class Spread:
    median: float
    low: float
    high: float

    @staticmethod
    def of(samples: Samples) -> "Spread":
        return Spread(statistics.median(samples), min(samples), max(samples))


def interleave(contenders: Mapping[str, Callable[[], Sample]], rounds: int) -> dict[str, list[Sample]]:
    """Measures each contender once a round, starting each round with the next one."""
    names = list(contenders)
    samples: dict[str, list[Sample]] = {name: [] for name in names}
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(contenders[name]())
    return samples


def ratios(numerators: Samples, denominators: Samples) -> list[float]:
    return [numerator / denominator for numerator, denominator in zip(numerators, denominators, strict=True)]


def geometric_means(cases: Sequence[Samples]) -> list[float]:
    """The mean over the cases, for each round."""
    return [statistics.geometric_mean(figures) for figures in zip(*cases, strict=True)]
