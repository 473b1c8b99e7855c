"""The pipeline that an export is building. Converters and tracing both make it of Values."""

from tensord._graph.nodes import GAP, Input, Source
from tensord._graph.sparse import Sparse
from tensord._graph.table import Table
from tensord._graph.value import Graph, Value, op, ops, own_ops, require

__all__ = ["GAP", "Graph", "Input", "Source", "Sparse", "Table", "Value", "op", "ops", "own_ops", "require"]
