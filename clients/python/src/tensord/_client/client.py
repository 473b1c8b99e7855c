"""Calls to a tensord server."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlencode

from tensord._client import wire
from tensord._client.transport import Transport
from tensord._descriptions import OperatorDescription, PipelineDescription
from tensord._ports import port_names
from tensord._values.operands import operands
from tensord._values.places import Places
from tensord._values.records import as_table
from tensord._values.request import (
    Errors,
    Inputs,
    Outputs,
    Request,
    encode,
    labels_in,
    rereadable,
    skips,
    with_rejected,
)
from tensord.errors import Rejection, TensordError

VERSION = "X-Tensord-Pipeline"
VERSION_ATTEMPTS = 4  # during a rolling deploy, each call may reach another replica


def _query(options: list[tuple[str, str]]) -> str:
    return f"?{urlencode(options, quote_via=quote)}" if options else ""


class Client:
    """Keeps its connections open. Threads may share it, and it may be forked, copied and pickled.

    Calls have no side effects, so a 429, a 503 or a broken connection is tried again, `retries` times, with back-off.
    A server that is silent for `timeout` seconds is not asked again.
    """

    def __init__(
        self, url: str = "http://localhost:8080", token: str | None = None, timeout: float = 35, retries: int = 4
    ) -> None:
        self._transport = Transport(url, token, timeout, retries)
        self._operators: dict[str, OperatorDescription] = {}
        self._pipelines: dict[str, tuple[PipelineDescription, Places]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_transport": copy.copy(self._transport), "_operators": {}, "_pipelines": {}}

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def op(self, name: str, /, *inputs: object, **args: object) -> Any:
        """Returns an array, a Ragged, or for several outputs a dict of them. Inputs may also go by name."""
        if name not in self._operators:
            self._operators[name] = self._transport.send(f"/v1/ops/{quote(name, safe='')}").json()
        about = self._operators[name]
        names = port_names(about, len(inputs) + len(args))
        if len(inputs) > len(names):
            raise TypeError(f"{name} takes at most {len(names)} inputs, not {len(inputs)}; args go by name")
        given = dict(zip(names, inputs, strict=False))
        given |= {key: args.pop(key) for key in names if key in args and key not in given}
        arrays, bare = operands(given)
        if times := [key for key, array, _ in arrays if array.dtype.kind in "mM"]:
            raise TypeError(f"{times[0]} holds times, but an operator's tensor is all numbers or all strings")
        body = wire.encode(Request(arrays), bare, wire.parameters(args, about))
        try:
            outputs, _ = self._infer(name, "", body, "none")  # not a pipeline of that name
        except TensordError as error:
            error.at = wire.caller_place(error.at, [*(key for key, _, _ in arrays), *bare])
            raise
        return outputs["output"] if len(outputs) == 1 else outputs

    def pipeline(
        self,
        name: str,
        inputs: Inputs,
        *,
        outputs: Iterable[str] | None = None,
        version: str | None = None,
        errors: Errors = "raise",
    ) -> dict[str, Any]:
        """Takes and gives what `Pipeline.run` does.

        With `version`, a server that has another one raises TensordError with the code "version_mismatch".
        """
        given = rereadable(inputs)
        labels = None if outputs is None else labels_in(outputs)
        for _ in range(VERSION_ATTEMPTS - 1):
            try:
                return self._run_pipeline(name, given, version, labels, skips(errors))
            except TensordError as error:
                if error.code != "version_mismatch":
                    raise
                self._pipelines.pop(name, None)
        return self._run_pipeline(name, given, version, labels, skips(errors))

    def _describe(self, name: str) -> tuple[PipelineDescription, Places]:
        about = self._transport.send(f"/v1/pipelines/{quote(name, safe='')}").json()
        self._pipelines[name] = known = about, Places(about)
        return known

    def _run_pipeline(
        self, name: str, inputs: object, version: str | None, labels: tuple[str, ...] | None, skips_bad: bool
    ) -> dict[str, Any]:
        # Which values travel depends on one version's declarations, so the call is pinned to it.
        about, places = self._pipelines.get(name) or self._describe(name)
        if version not in (None, about["version"]):
            message = f"version {version} of {name} is asked for, but the server has {about['version']}"
            raise TensordError(message, "version_mismatch", status=412)
        options = [] if labels is None else [("outputs", label) for label in labels or [""]]
        # A caller who skips bad records expects some, and the server would count each refused table as a failure.
        if not skips_bad and (table := as_table(inputs, places)):
            try:
                return self._infer(name, _query(options), wire.encode(table, {}, {}), about["version"])[0]
            except TensordError as error:
                if error.status not in (400, 413, 422):  # these are worded below, for the records as they were given
                    raise
        request = encode(inputs, places, skips_bad, for_wire=True)
        query = _query([("errors", "skip"), *options] if skips_bad else options)
        try:
            outputs, rejected = self._infer(name, query, wire.encode(request, {}, {}), about["version"])
        except TensordError as error:
            if error.status == 400 and error.code not in ("", "malformed"):  # the protocol's word for 422
                error.status = 422
            raise request.explain_error(error) from error.__cause__
        return with_rejected(outputs, list(map(request.explain, rejected))) if skips_bad else outputs

    def _infer(self, model: str, query: str, body: tuple[bytes, int], version: str) -> tuple[Outputs, list[Rejection]]:
        headers = {VERSION: version, wire.JSON_LENGTH: str(body[1])}
        reply = self._transport.send(f"/v2/models/{quote(model, safe='')}/infer{query}", body[0], headers)
        return wire.decode(reply.data, int(reply.headers[wire.JSON_LENGTH]))
