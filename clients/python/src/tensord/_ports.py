"""The names of an operator's inputs."""

from tensord._descriptions import OperatorDescription


def port_names(about: OperatorDescription, most: int) -> list[str]:
    """An operator that takes any number of inputs gets `most` names."""
    ports = about["inputs"]
    return [f"x{i}" for i in range(most)] if ports[0]["variadic"] else [port["name"] for port in ports]
