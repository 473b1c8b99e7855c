"""Console transcripts: `$ ` and a command, then the lines that it prints."""

import json
import re
import subprocess
from dataclasses import dataclass

from tests.support.program import PATIENCE

SEPARATOR = "\x1e"


@dataclass
class Step:
    command: str
    expected: str = ""


def is_complete(command):
    """False inside a quote, a heredoc or a pipeline, and after a backslash."""
    complaint = subprocess.run(["bash", "-n"], input=command, text=True, capture_output=True).stderr
    return not complaint and not command.endswith("\\\n")


def parse(transcript):
    steps = []
    lines = iter(transcript.splitlines(keepends=True))
    for line in lines:
        if not line.startswith("$ "):
            assert steps, f"a transcript starts with '$ ', not {line!r}"
            steps[-1].expected += line
            continue
        command = line[2:]
        while not is_complete(command):
            more = next(lines, None)
            assert more, f"this command does not end: {command}"
            command += more
        steps.append(Step(command))
    return steps


def matches(expected, printed):
    """JSON is compared by value. In any text, `...` stands for anything, and the layout of spaces is free."""
    try:
        if json.loads(expected) == json.loads(printed):
            return True
    except ValueError:
        pass
    space = "" if expected.lstrip().startswith(("{", "[")) else " "
    pattern = ".*".join(re.escape(space.join(part.split())) for part in expected.split("..."))
    return re.fullmatch(pattern, space.join(printed.split())) is not None


def replay(transcript, folder, env):
    """Runs the commands in one shell. One that is shown printing nothing must also succeed."""
    steps = parse(transcript)
    script = "".join(f"{step.command}printf '{SEPARATOR}%d{SEPARATOR}' $?\n" for step in steps)
    output = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=PATIENCE,
    ).stdout
    pieces = output.decode(errors="replace").split(SEPARATOR)[:-1]
    for step, printed, status in zip(steps, pieces[::2], pieces[1::2], strict=True):
        assert matches(step.expected, printed), f"$ {step.command}prints\n{printed}\nand not\n{step.expected}"
        assert step.expected.strip() or status == "0", f"$ {step.command}exits with {status}"
