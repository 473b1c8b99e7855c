"""What a case of this section is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bench.engine.library import Arg, Ragged
from bench.kernels.arrays import Array


@dataclass(frozen=True)
class Case:
    op: str
    variant: str
    inputs: Sequence[Array | Ragged]
    peers: Mapping[str, Callable[[], Any]]
    """The target is against the first."""
    args: Mapping[str, Arg] = field(default_factory=dict)
    tolerance: float = 0
    """Relative."""
    comparable: Callable[[Any], Any] = lambda answer: answer
    """Brings each side's answer to one form, outside the timing."""

    @property
    def name(self) -> str:
        return f"{self.op} {self.variant}".rstrip()


@dataclass(frozen=True)
class Group:
    """One row of the manual's table."""

    name: str
    cases: Sequence[Case]
    at_least: float | None
