"""tensord's pipelines and operators: over HTTP with `Client`, in this process with `load`, and made with `export`."""

from tensord import ops as ops
from tensord._client.client import Client
from tensord._engine import Pipeline, load
from tensord._export import export
from tensord._proof import verify
from tensord._proof.report import Report
from tensord.errors import ExportError, TensordError
from tensord.ragged import Ragged

# As in CMakeLists.txt, which an install of this folder alone cannot read.
__version__ = "0.3.0"

__all__ = ["Client", "ExportError", "Pipeline", "Ragged", "Report", "TensordError", "export", "load", "verify"]
