"""Calls to a tensord server."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, Protocol
from urllib.parse import quote

import urllib3

from tensord._client import wire
from tensord._frames import declared_input, operand
from tensord.arrays import Array
from tensord.errors import TensordError
from tensord.ragged import Ragged

VERSION = "X-Tensord-Pipeline"
VERSION_ATTEMPTS = 4  # during a rolling deploy, each call may reach another replica


class Columns(Protocol):
    """A dict, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


class Client:
    """Keeps its connections open, and may be shared by threads. Calls have no side effects, so a 503 or a broken
    connection is tried again, `retries` times, with back-off. `timeout` is in seconds, for each attempt."""

    def __init__(
        self, url: str = "http://localhost:8080", token: str | None = None, timeout: float = 35, retries: int = 4
    ) -> None:
        self._url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        retry = urllib3.Retry(
            retries,
            redirect=False,
            allowed_methods=None,
            status_forcelist=[503],
            backoff_factor=0.1,
            backoff_jitter=0.1,
            raise_on_status=False,
        )
        self._pool = urllib3.PoolManager(maxsize=32, timeout=timeout, retries=retry)
        self._descriptions: dict[str, Any] = {}

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.clear()

    def op(self, name: str, /, *inputs: Any, **args: Any) -> Any:
        """Returns an array, a Ragged, or for several outputs a dict of them. Inputs may also go by name."""
        about = self._describe("ops", name)
        ports = about["inputs"]
        names = (
            [f"x{i}" for i in range(len(inputs) + len(args))] if ports[0]["variadic"] else [p["name"] for p in ports]
        )
        if len(inputs) > len(names):
            raise TypeError(f"{name} takes at most {len(names)} inputs, not {len(inputs)}; args go by name")
        given = dict(zip(names, inputs, strict=False))
        given |= {key: args.pop(key) for key in names if key in args and key not in given}
        operands = {key: operand(value) for key, value in given.items() if value is not None}
        outputs = self._infer(name, operands, wire.parameters(args, about), {VERSION: "none"})  # not a pipeline
        return outputs["output"] if len(outputs) == 1 else outputs

    def pipeline(self, name: str, inputs: Columns, *, version: str | None = None) -> dict[str, Array | Ragged]:
        """With `version`, a server that has another one raises TensordError with the code "version_mismatch"."""
        for _ in range(VERSION_ATTEMPTS - 1):
            try:
                return self._run_pipeline(name, inputs, version)
            except TensordError as error:
                if error.code != "version_mismatch":
                    raise
                self._descriptions.pop(f"pipelines/{name}", None)
        return self._run_pipeline(name, inputs, version)

    def _run_pipeline(self, name: str, inputs: Columns, version: str | None) -> dict[str, Array | Ragged]:
        # The columns are converted by one version's declarations, so the call is pinned to it.
        about = self._describe("pipelines", name)
        if version not in (None, about["version"]):
            message = f"version {version} of {name} is asked for, but the server has {about['version']}"
            raise TensordError(message, "version_mismatch", status=412)
        declared = {port["name"]: port for port in about["inputs"]}
        columns: dict[str, Any] = {}
        for key, value in inputs.items():
            if key in declared and key in columns:
                raise ValueError(f"there are two columns named {key}")
            if value is not None:
                # An undeclared column goes empty, for the server to ignore or to name.
                columns[str(key)] = declared_input(value, declared[key]) if key in declared else []
        return self._infer(name, columns, {}, {VERSION: about["version"]})

    def _describe(self, kind: str, name: str) -> Any:
        about = self._descriptions.get(f"{kind}/{name}")
        if about is None:
            about = self._descriptions[f"{kind}/{name}"] = self._send(f"/v1/{kind}/{quote(name, safe='')}").json()
        return about

    def _infer(
        self, model: str, inputs: Mapping[str, Any], args: Mapping[str, Any], headers: Mapping[str, str]
    ) -> dict[str, Array | Ragged]:
        body, json_length = wire.encode(inputs, args)
        path = f"/v2/models/{quote(model, safe='')}/infer"
        try:
            reply = self._send(path, body, {**headers, wire.JSON_LENGTH: str(json_length)})
        except TensordError as error:
            error.at = wire.caller_place(error.at, body[:json_length])
            raise
        return wire.decode(reply.data, int(reply.headers[wire.JSON_LENGTH]))

    def _send(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> urllib3.BaseHTTPResponse:
        method = "GET" if body is None else "POST"
        try:
            reply = self._pool.request(method, self._url + path, body, headers={**self._headers, **(headers or {})})
        except urllib3.exceptions.HTTPError as cause:
            raise TensordError(f"no reply from {self._url}: {cause}", "unreachable") from cause
        if reply.status == 200:
            return reply
        try:
            problem = json.loads(reply.data)
            error = TensordError(problem["error"], problem["code"], problem["at"], reply.status)
        except (ValueError, KeyError, TypeError):  # a proxy's own page
            error = TensordError(f"status {reply.status} from {self._url}: {reply.data[:200]!r}", status=reply.status)
        raise error
