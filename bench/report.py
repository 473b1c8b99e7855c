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
    remark: str = ""

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value.median < self.at_least
        too_high = self.at_most is not None and self.value.median > self.at_most
        return too_low or too_high

    @property
    def is_loss(self) -> bool:
        """A peer is faster."""
        return self.label.startswith(("speed ", "worst against ")) and self.value.median < 1

    @property
    def measured(self) -> str:
        spread = f"{number(self.value.median)}{self.unit} ({number(self.value.low)}-{number(self.value.high)})"
        return f"{spread} {self.remark}".rstrip()

    @property
    def target(self) -> str:
        bounds = {"≥": self.at_least, "≤": self.at_most}
        return " ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)

    def __str__(self) -> str:
        text = f"{self.label} {self.measured}" + (f" [{self.target}]" if self.target else "")
        return text + " MISSED" if self.missed else text


def number(value: float) -> str:
    """At least three digits, and no exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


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
    is_summed_up: bool = False
    """Another result covers it, so the page shows it only if it loses."""

    def __str__(self) -> str:
        return f"{self.name:<54} {self.note}" + " ".join(f"{figure!s:<44}" for figure in self.figures).rstrip()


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


def load(path: Path) -> tuple[str, list[Result]]:
    """The conditions and the results that `save` wrote."""
    document = json.loads(path.read_text())
    results = []
    for result in document["results"]:
        figures = [Figure(**figure | {"value": Spread(**figure["value"])}) for figure in result["figures"]]
        results.append(Result(**result | {"figures": figures}))
    return document["conditions"], results
