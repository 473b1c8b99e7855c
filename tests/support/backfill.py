"""Runs `python -m tensord backfill`."""

import subprocess
import sys

from tests.support.program import PATIENCE, assert_no_sanitizer_report, python_environment


def command(*arguments):
    return [sys.executable, "-m", "tensord", "backfill", *map(str, arguments)]


def backfill(*arguments, **options):
    done = subprocess.run(
        command(*arguments), env=python_environment(), capture_output=True, text=True, timeout=PATIENCE, **options
    )
    assert_no_sanitizer_report(done.stderr)
    return done
