"""Keeps `tensord.columns` importable. The code is in `tensord._frames`."""

from tensord._frames import declared_input, operand

__all__ = ["declared_input", "operand"]
