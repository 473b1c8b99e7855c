"""Keep-alive clients that never repeat a request and check every reply."""

import contextlib
import http.client
import itertools
import json
import threading
import time

from tests.support.program import PATIENCE


class Load:
    """One client for each of `sizes`, the number of values in its requests."""

    def __init__(self, address, sizes):
        self.right, self.wrong, self.failed = [], [], []
        self._address = address
        self._numbers = itertools.count()
        self._stop = threading.Event()
        self._deadline = time.monotonic() + 2 * PATIENCE
        self._clients = [threading.Thread(target=self._client, args=[size]) for size in sizes]

    def __enter__(self):
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for client in self._clients:
            client.join()

    def _client(self, size):
        with contextlib.closing(http.client.HTTPConnection(*self._address, timeout=PATIENCE)) as connection:
            while not self._stop.is_set() and time.monotonic() < self._deadline:
                try:
                    self._request(connection, size)
                except Exception as error:  # or the thread would end unnoticed
                    self.failed.append(repr(error))
                    connection.close()

    def _request(self, connection, size):
        number = next(self._numbers)  # so that another request's reply cannot pass for this one's
        values = list(range(number, number + size))
        connection.request("POST", "/v1/ops/Transpose?layout=flat", json.dumps({"inputs": {"x": [values]}}))
        response = connection.getresponse()
        body = response.read()
        if response.status != 200:
            self.failed.append(f"{response.status} {body[:200]!r}")
        elif json.loads(body) == {"outputs": {"output": {"dtype": "int64", "shape": [size, 1], "data": values}}}:
            self.right.append(number)
        else:
            self.wrong.append(body[:200])
