"""What the command line tells every section."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIPELINES = ROOT / "config" / "pipelines"


@dataclass(frozen=True)
class Settings:
    build_dir: Path
    rounds: int
    isa: str
    only: str
    """Text that a case's name must contain."""
    data: Path | None = None
    """A folder with adult.csv and sms.csv."""


class BenchError(Exception):
    """The measurement would mean nothing: a contender is missing, failed, or gave another answer."""
