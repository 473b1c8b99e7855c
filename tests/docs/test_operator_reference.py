import subprocess
import sys

from tests.support.program import ROOT, environment


def test_the_reference_is_what_the_descriptors_say(server):
    generated = subprocess.check_output(
        [sys.executable, ROOT / "scripts/operator_reference.py", server.url], env=environment(), text=True
    )
    assert (ROOT / "docs/operators.md").read_text() == generated, "run scripts/operator_reference.py"
