"""Calls to a tensord server."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol
from urllib.parse import quote

import numpy as np

from tensord._client import json_wire, wire
from tensord._client.gaps import column_to_send
from tensord._client.transport import Transport
from tensord._ports import port_names
from tensord._values.arrays import Array, is_table, pyarrow
from tensord._values.frames import declared_input, operand
from tensord._values.json_rows import record_places, records_text
from tensord._values.places import find_inputs
from tensord.errors import TensordError
from tensord.ragged import Ragged

VERSION = "X-Tensord-Pipeline"
VERSION_ATTEMPTS = 4  # during a rolling deploy, each call may reach another replica


class Columns(Protocol):
    """A dict, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


class Table(Protocol):
    """A polars DataFrame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


class Stream(Protocol):
    """A DuckDB relation, or anything else that gives Arrow's batches."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Inputs = Columns | Table | Stream | Sequence[Mapping[str, Any]]


class Client:
    """Keeps its connections open. Threads may share it, and it may be forked, copied and pickled.

    Calls have no side effects, so a 429, a 503 or a broken connection is tried again, `retries` times, with back-off.
    A server that is silent for `timeout` seconds is not asked again.
    """

    def __init__(
        self, url: str = "http://localhost:8080", token: str | None = None, timeout: float = 35, retries: int = 4
    ) -> None:
        self._transport = Transport(url, token, timeout, retries)
        self._descriptions: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_transport": copy.copy(self._transport), "_descriptions": {}}

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def op(self, name: str, /, *inputs: Any, **args: Any) -> Any:
        """Returns an array, a Ragged, or for several outputs a dict of them. Inputs may also go by name."""
        about = self._describe("ops", name)
        names = port_names(about, len(inputs) + len(args))
        if len(inputs) > len(names):
            raise TypeError(f"{name} takes at most {len(names)} inputs, not {len(inputs)}; args go by name")
        given = dict(zip(names, inputs, strict=False))
        given |= {key: args.pop(key) for key in names if key in args and key not in given}
        operands = {key: operand(value) for key, value in given.items() if value is not None}
        outputs = self._infer(name, operands, wire.parameters(args, about), {VERSION: "none"})  # not a pipeline
        return outputs["output"] if len(outputs) == 1 else outputs

    def pipeline(self, name: str, inputs: Inputs, *, version: str | None = None) -> dict[str, Array | Ragged]:
        """With `version`, a server that has another one raises TensordError with the code "version_mismatch"."""
        # The class is asked, since a DuckDB relation has an attribute for each column.
        if hasattr(inputs, "__arrow_c_stream__") and not is_table(inputs) and not hasattr(type(inputs), "items"):
            inputs = pyarrow().table(inputs)  # a stream can be read only once
        for _ in range(VERSION_ATTEMPTS - 1):
            try:
                return self._run_pipeline(name, inputs, version)
            except TensordError as error:
                if error.code != "version_mismatch":
                    raise
                self._descriptions.pop(f"pipelines/{name}", None)
        return self._run_pipeline(name, inputs, version)

    def _run_pipeline(self, name: str, inputs: Inputs, version: str | None) -> dict[str, Array | Ragged]:
        # The columns are converted by one version's declarations, so the call is pinned to it.
        about = self._describe("pipelines", name)
        if version not in (None, about["version"]):
            message = f"version {version} of {name} is asked for, but the server has {about['version']}"
            raise TensordError(message, "version_mismatch", status=412)
        pin = {VERSION: about["version"]}
        if isinstance(inputs, (list, tuple)):
            return self._post_json(name, records_text(inputs, record_places(about)).encode(), pin)
        declared = {port["name"]: port for port in about["inputs"]}
        found, records = find_inputs(inputs, about)
        known = {key: column_to_send(column, declared[key]) for key, column in found.items() if key in declared}
        if not records and all(isinstance(column, (np.ndarray, Ragged)) for column in known.values()):
            return self._infer(name, found | known, {}, pin)
        try:
            return self._post_json(name, json_wire.encode(found | known, records, about), pin)
        except (UnicodeDecodeError, TensordError) as error:
            if records or (isinstance(error, TensordError) and error.code != "not_acceptable"):
                raise
        # No format has both gaps and bytes that are not UTF-8, so only here does the client put in the defaults.
        filled = {key: declared_input(column, declared[key]) for key, column in known.items()}
        return self._infer(name, found | filled, {}, pin)

    def _post_json(self, name: str, body: bytes, pin: Mapping[str, str]) -> dict[str, Array | Ragged]:
        path = f"/v1/pipelines/{quote(name, safe='')}?layout=flat"
        return json_wire.decode(self._transport.send(path, body, {**pin, "Content-Type": "application/json"}).data)

    def _describe(self, kind: str, name: str) -> Any:
        about = self._descriptions.get(f"{kind}/{name}")
        if about is None:
            about = self._transport.send(f"/v1/{kind}/{quote(name, safe='')}").json()
            self._descriptions[f"{kind}/{name}"] = about
        return about

    def _infer(
        self, model: str, inputs: Mapping[str, Any], args: Mapping[str, Any], headers: Mapping[str, str]
    ) -> dict[str, Array | Ragged]:
        body, json_length = wire.encode(inputs, args)
        path = f"/v2/models/{quote(model, safe='')}/infer"
        try:
            reply = self._transport.send(path, body, {**headers, wire.JSON_LENGTH: str(json_length)})
        except TensordError as error:
            error.at = wire.caller_place(error.at, body[:json_length])
            raise
        return wire.decode(reply.data, int(reply.headers[wire.JSON_LENGTH]))
