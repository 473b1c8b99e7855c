import pytest

from tests.support.program import tensord
from tests.support.server import Server

BODY = {"op": "Transpose", "inputs": [[1]]}


def call(server, authorization, path="/v1/run"):
    return server.request("POST", path, BODY, {"Authorization": authorization} if authorization else {})


@pytest.fixture
def token_file(tmp_path):
    (tmp_path / "tokens").write_bytes(b"\xef\xbb\xbffirst-secret\r\n\r\n  second-secret  ")
    return tmp_path / "tokens"


def test_only_a_listed_token_is_let_in(start_server, token_file):
    server = start_server("--auth-token-file", token_file, "--access-log")
    for good in "Bearer first-secret", "bearer  second-secret":
        call(server, good).ok()
    for bad in None, "Bearer", "Bearer first", "Bearer first-secretfirst-secret", "first-secret", "Basic first-secret":
        reply = call(server, bad)
        assert "secret" not in reply.refused(401)["error"]
        assert reply.headers["WWW-Authenticate"] == "Bearer"
    server.stop()
    assert "secret" not in server.log


def test_only_health_checks_are_open(start_server, token_file):
    server = start_server("--auth-token-file", token_file)
    for path in "/healthz", "/readyz":
        server.get(path).ok()
    for path in "/", "/metrics", "/v1/ops", "/v1/run", "/v1/pipelines/absent", "/absent":
        assert "Allow" not in server.get(path).headers
        server.get(path).refused(401)


def test_sighup_rereads_them_and_an_empty_file_never_opens_the_door(start_server, token_file, tmp_path):
    server = start_server("--auth-token-file", token_file, "--pipelines", tmp_path)
    token_file.write_text("\n")
    assert server.reload()["level"] == "error"
    assert [call(server, token).status for token in (None, "Bearer first-secret")] == [401, 200]
    token_file.write_text("third\n")
    (tmp_path / "broken.json").write_text("{")
    server.reload()
    assert [call(server, token).status for token in ("Bearer first-secret", "Bearer third")] == [401, 200]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b" \r\n", "empty"), ("ab\n".encode("utf-16"), "UTF-8"), (b"a\nb c", "line 2")],
)
def test_a_bad_file_stops_start_up(token_file, content, cause):
    token_file.write_bytes(content)
    done = tensord("--port", "0", "--auth-token-file", token_file)
    assert (done.returncode, cause in done.stderr) == (1, True)


@pytest.mark.parametrize(("host", "has_tokens", "warns"), [("0.0.0.0", 0, 1), ("0.0.0.0", 1, 0), ("127.0.0.1", 0, 0)])
def test_an_open_address_is_warned_of(token_file, host, has_tokens, warns):
    with Server("--host", host, *["--auth-token-file", token_file] * has_tokens) as server:
        pass
    assert server.log.count('"warning"') == warns
