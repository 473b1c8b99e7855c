"""/metrics as Prometheus' own checker sees it."""

import subprocess

from tests.support.metrics import scrape, send_varied_requests
from tests.support.pipelines import write_lookup


def test_promtool_accepts_the_metrics(start_server, tmp_path):
    server = start_server("--pipelines", write_lookup(tmp_path), "--loops", "1")
    send_varied_requests(server)
    text, _ = scrape(server)
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, text=True, capture_output=True)
    assert checked.returncode == 0, checked
