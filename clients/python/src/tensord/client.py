"""Keeps `tensord.client` importable. The code is in `tensord._client.client`."""

from tensord._client.client import VERSION, VERSION_ATTEMPTS, Client, Columns

__all__ = ["VERSION", "VERSION_ATTEMPTS", "Client", "Columns"]
