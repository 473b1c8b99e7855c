"""HTTP connections, and when a request is sent again."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Mapping
from typing import Any

import urllib3

from tensord.errors import TensordError

_forks = 0  # tells a process from a dead ancestor that had the same id


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_count_fork)


def _this_process() -> tuple[int, int]:
    """The id is needed too: a server that forks from C may not run Python's hooks."""
    return os.getpid(), _forks


class _Retry(urllib3.Retry):
    """A request whose reply is late may still be running, so a second one would only add to the load."""

    def increment(self, *args: Any, **details: Any) -> _Retry:
        if isinstance(error := details.get("error"), urllib3.exceptions.ReadTimeoutError):
            raise error
        return super().increment(*args, **details)


class Transport:
    """Each process has its own connections. A copy or a pickle holds the settings alone."""

    def __init__(self, url: str, token: str | None, timeout: float, retries: int) -> None:
        self._url, self._token, self._timeout, self._retries = url.rstrip("/"), token, timeout, retries
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        # A child leaves inherited pools untouched: a thread of its parent may have held their locks at the fork.
        self._pools: dict[tuple[int, int], urllib3.HTTPConnectionPool] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Transport, (self._url, self._token, self._timeout, self._retries)

    def close(self) -> None:
        """A pool closes its connections once the last call that uses it has ended."""
        self._pools.pop(_this_process(), None)

    def _pool(self) -> urllib3.HTTPConnectionPool:
        """The one host's own: a PoolManager would parse the URL, and look this up, for each request."""
        process = _this_process()
        if (pool := self._pools.get(process)) is None:
            retry = _Retry(
                self._retries,
                redirect=False,
                allowed_methods=None,
                status_forcelist=[429, 503],
                backoff_factor=0.1,
                backoff_jitter=0.1,
                raise_on_status=False,
            )
            pool = urllib3.PoolManager(maxsize=32, timeout=self._timeout, retries=retry).connection_from_url(self._url)
            pool = self._pools.setdefault(process, pool)  # if threads race here, all of them get the first one's
        return pool

    @functools.cached_property
    def _path_prefix(self) -> str:
        return urllib3.util.parse_url(self._url).path or ""

    def send(
        self, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> urllib3.BaseHTTPResponse:
        """A GET, or with a body a POST. Anything but a 200 raises TensordError."""
        method = "GET" if body is None else "POST"
        try:
            headers = {**self._headers, **(headers or {})}
            reply = self._pool().urlopen(
                method, self._path_prefix + path, body, headers, redirect=False, assert_same_host=False
            )
        except urllib3.exceptions.HTTPError as cause:
            raise TensordError(f"no reply from {self._url}: {cause}", "unreachable") from cause
        if reply.status == 200:
            return reply
        try:
            error = TensordError.of(json.loads(reply.data), reply.status)
        except (ValueError, KeyError, AttributeError):  # a proxy's own page
            error = TensordError(f"status {reply.status} from {self._url}: {reply.data[:200]!r}", status=reply.status)
        raise error
