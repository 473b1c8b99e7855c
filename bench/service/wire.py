"""HTTP messages with a Content-Length, read into one warm buffer so that the reader adds little to a wall time."""

import re
import socket

HEAD_BYTES = 1 << 16


class Wire:
    def __init__(self) -> None:
        self._body = memoryview(bytearray())

    @staticmethod
    def send(connection: socket.socket, head: str, body: bytes | memoryview) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode(), socket.MSG_MORE if body else 0)
        connection.sendall(body)

    def receive(self, connection: socket.socket) -> tuple[str, memoryview]:
        """The head, and a view of the body that lasts until the next call."""
        received = b""
        while b"\r\n\r\n" not in received:
            if not (piece := connection.recv(HEAD_BYTES)):
                raise ConnectionError("closed before a message")
            received += piece
        head, _, start = received.partition(b"\r\n\r\n")
        if not (length := re.search(rb"(?im)^content-length: *(\d+)", head)):
            raise ConnectionError(f"no Content-Length in {head!r}")
        size, filled = int(length[1]), len(start)
        if size > len(self._body):
            self._body = memoryview(bytearray(size))
        self._body[:filled] = start
        while filled < size:
            if not (count := connection.recv_into(self._body[filled:size])):
                raise ConnectionError("closed inside a message")
            filled += count
        return head.decode(), self._body[:size]
