"""Request targets in absolute form, as a proxy's client sends them."""

from tests.support.pipelines import data
from tests.support.stress import SMALL_BODY


def test_an_absolute_target_is_routed_by_its_path(server):
    for origin in [server.url, "HTTPS://localhost", "http://[::1]:80"]:
        assert server.get(f"{origin}/healthz").ok().json() == {"live": True}
        assert server.get(origin).ok().body == server.get(f"{origin}?x=/y").ok().body == server.get("/").body
        assert data(server.post(f"{origin}/v1/ops/Transpose?axes=0,1", SMALL_BODY)) == {"output": [[1, 2]]}


def test_what_only_looks_like_an_absolute_target_is_404(server):
    for target in ["http:///healthz", "http://localhost%2Fhealthz", "ftp://localhost/healthz", "//localhost/healthz"]:
        server.request("GET", target, headers={"Host": "localhost"}).refused(404)
