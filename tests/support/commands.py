"""Runs other programs."""

import subprocess

from tests.support.program import environment


def output(*command, **options):
    return subprocess.run(command, env=environment(), check=True, capture_output=True, text=True, **options).stdout
