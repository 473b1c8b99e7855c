"""The names of an operator's inputs."""

from collections.abc import Mapping
from typing import Any


def port_names(about: Mapping[str, Any], most: int) -> list[str]:
    """From an operator's description. One that takes any number of inputs gets `most` names."""
    ports = about["inputs"]
    return [f"x{i}" for i in range(most)] if ports[0]["variadic"] else [port["name"] for port in ports]
