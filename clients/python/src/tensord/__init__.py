"""tensord's pipelines and operators: over HTTP with `Client`, and in this process with `load`."""

from tensord import client as client
from tensord import columns as columns
from tensord import wire as wire
from tensord._client.client import Client
from tensord._engine import Pipeline, load
from tensord.errors import TensordError
from tensord.ragged import Ragged

__all__ = ["Client", "Pipeline", "Ragged", "TensordError", "load"]
