"""Two clients beside http.client: real curl, and a socket for requests that are sent piece by piece."""

import email
import http.client
import subprocess

from tests.support.program import PATIENCE, environment
from tests.support.reply import Reply


def curl(url, *arguments, cwd=None):
    command = ["curl", "--disable", "--silent", "--show-error", "--globoff", "--include", *arguments, url]
    output = subprocess.run(command, cwd=cwd, env=environment(), stdout=subprocess.PIPE, check=True, timeout=PATIENCE)
    head, _, body = output.stdout.removeprefix(b"HTTP/1.1 100 Continue\r\n\r\n").partition(b"\r\n\r\n")
    status_line, _, headers = head.partition(b"\r\n")
    return Reply(int(status_line.split()[1]), email.message_from_bytes(headers), body)


def post_head(path, *headers):
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def read_head(connection):
    """Reads one status line with its headers, and not a byte more."""
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        byte = connection.recv(1)
        assert byte, f"the server hung up after {head!r}"
        head += byte
    return head


def read_reply(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return Reply.read(response)
