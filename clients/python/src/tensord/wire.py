"""Keeps `tensord.wire` importable. The code is in `tensord._client.wire`."""

from tensord._client.wire import (
    DATATYPES,
    DTYPES,
    JSON_LENGTH,
    RESERVED,
    RESERVED_PREFIXES,
    caller_place,
    decode,
    encode,
    parameters,
)

__all__ = [
    "DATATYPES",
    "DTYPES",
    "JSON_LENGTH",
    "RESERVED",
    "RESERVED_PREFIXES",
    "caller_place",
    "decode",
    "encode",
    "parameters",
]
