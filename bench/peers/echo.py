"""Reads a whole body from a blocking socket and writes it back: the cost of moving the bytes. Takes a port."""

import contextlib
import socket
import sys

from bench.service.wire import Wire


def main() -> None:
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        wire = Wire()
        while True:
            with listener.accept()[0] as connection, contextlib.suppress(ConnectionError):
                while True:
                    wire.send(connection, "HTTP/1.1 200 OK", wire.receive(connection)[1])


if __name__ == "__main__":
    main()
