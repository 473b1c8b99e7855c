"""Keeps `tensord.columns` importable. The code is in `tensord._values.frames`."""

from tensord._values.frames import declared_input, operand

__all__ = ["declared_input", "operand"]
