"""/metrics as Prometheus' own checker sees it."""

import json
import re
import subprocess

from tests.support.metrics import scrape, send_varied_requests
from tests.support.pipelines import step, write_lookup, write_pipeline
from tests.support.program import ROOT

RULES = ROOT / "docker/prometheus/rules.yaml"


def test_promtool_accepts_the_metrics(start_server, tmp_path):
    server = start_server("--pipelines", write_lookup(tmp_path), "--loops", "1")
    send_varied_requests(server)
    text, _ = scrape(server)
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, text=True, capture_output=True)
    assert checked.returncode == 0, checked


def promtool(*arguments):
    done = subprocess.run(["promtool", *map(str, arguments)], text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_rules_alert_on_a_servers_own_series(start_server, tmp_path):
    """Two clean hours, then one whose records are all as this one; `steady` is as bad all along."""
    write_pipeline(
        tmp_path,
        row_wise=True,
        inputs={"age": {"dtype": "int64", "range": [0, 120], "default": 30}, "city": {"dtype": "string"}}
        | {"pay": {"dtype": "int64", "range": [0, 9], "default": 1}, "steady": {"dtype": "string"}},
        constants={"known": ["Oslo"]},
        steps=[step("Lookup", "city known", "a"), step("Lookup", "steady known", "b")],
        outputs=["a", "b"],
    )
    server = start_server("--pipelines", tmp_path)
    server.post("/v1/pipelines/p", {"age": 5_000_000_000, "city": "Rome", "steady": "Rome"}).ok()
    series = [
        {"series": name, "values": f"0+{count}x180" if re.search("records|steady", name) else f"0x120 0+{count}x60"}
        for name, count in scrape(server)[1].items()
        if "{pipeline=" in name
    ]
    alerts = {
        "TensordValuesOutOfRange": ({"input": "age"}, "p: age is outside the range that training saw"),
        "TensordUnknownKeysRising": ({"input": "city", "step": "0"}, "p: city has more unknown keys than usual"),
        "TensordDefaultsRising": ({"input": "pay"}, "p: pay is missing more often than usual"),
    }
    expected = [{"eval_time": "119m", "alertname": name, "exp_alerts": []} for name in alerts]
    for name, (labels, summary) in alerts.items():
        alert = {
            "exp_labels": labels | {"pipeline": "p", "severity": "warning"},
            "exp_annotations": {"summary": summary},
        }
        expected.append({"eval_time": "150m", "alertname": name, "exp_alerts": [alert]})
    test = {"interval": "1m", "input_series": series, "alert_rule_test": expected}
    (tmp_path / "test.yaml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
    promtool("check", "rules", RULES)
    promtool("test", "rules", tmp_path / "test.yaml")
