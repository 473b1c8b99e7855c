"""A system that has too few threads to give."""

import subprocess

from tests.support.program import BINARY, PATIENCE, environment
from tests.support.stress import measures_memory


@measures_memory
def test_workers_that_cannot_start_end_the_start_up_with_a_message():
    limits = [f"--as={600 << 20}", f"--stack={8 << 20}"]
    command = ["prlimit", *limits, BINARY, "--port", "0", "--workers", "128"]
    ended = subprocess.run(
        command, env=environment(None), capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "of the 128 threads of --workers" in ended.stderr
