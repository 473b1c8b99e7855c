"""Client for the tensord tensor-operation service."""

from tensord import client as client
from tensord import columns as columns
from tensord import wire as wire
from tensord._client.client import Client
from tensord.errors import TensordError
from tensord.ragged import Ragged

__all__ = ["Client", "Ragged", "TensordError"]
