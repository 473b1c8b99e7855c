"""The engine, in this process."""

from tensord._engine.operator import operators, run_operator
from tensord._engine.pipeline import Pipeline, load, load_files

__all__ = ["Pipeline", "load", "load_files", "operators", "run_operator"]
