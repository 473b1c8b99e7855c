"""Figures, their targets, and how they are printed and saved."""

import json
import os
import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.rounds import Samples, Spread
from bench.settings import Settings


@dataclass(frozen=True)
class Figure:
    label: str
    value: Spread
    unit: str = "x"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value.median < self.at_least
        too_high = self.at_most is not None and self.value.median > self.at_most
        return too_low or too_high

    def __str__(self) -> str:
        text = f"{self.label} {self.value.median:.2f}{self.unit} ({self.value.low:.2f}-{self.value.high:.2f})"
        if self.at_least is not None:
            text += f" [>= {self.at_least:g}]"
        if self.at_most is not None:
            text += f" [<= {self.at_most:g}]"
        return text + " MISSED" if self.missed else text


def microseconds(label: str, seconds: Samples) -> Figure:
    return Figure(label, Spread.of([sample * 1e6 for sample in seconds]), unit=" us")


@dataclass(frozen=True)
class Result:
    name: str
    figures: Sequence[Figure]
    details: Mapping[str, object] = field(default_factory=dict)
    """Saved but not printed: raw samples, versions, settings."""
    note: str = ""
    """Why there are no figures."""

    def __str__(self) -> str:
        return f"{self.name:<54} {self.note}" + " ".join(f"{figure!s:<50}" for figure in self.figures).rstrip()


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{models[0] if models else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def results_path(settings: Settings, name: str) -> Path:
    return settings.build_dir / "bench-results" / f"{name}.json"


def save(path: Path, settings: Settings, results: Sequence[Result]) -> None:
    conditions = f"{describe_machine()}; `--isa {settings.isa} --rounds {settings.rounds}`"
    document = {"conditions": conditions, "results": [asdict(result) for result in results]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1) + "\n")
