"""Console transcripts: `$ ` and a command, then the lines that it prints."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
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


def as_typed(command):
    """A person who starts a server in the background waits for its first line, which is not part of the transcript."""
    if not command.endswith(" &\n") or ">" in command:
        return command
    return f"rm -f .started; {command[:-2]}>.started 2>&1 &\nuntil [ -s .started ]; do sleep 0.05; done\n"


class Shell:
    """Replays transcripts in a folder. As a context manager, it ends what they have left running."""

    def __init__(self, folder, env, patience=PATIENCE):
        self._folder, self._env, self._patience = folder, env, patience
        self._shells = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # A shell is not waited for until now, so that its group's id cannot pass to another process.
        for shell in self._shells:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()

    def _run(self, script):
        command = ["timeout", "--foreground", str(self._patience), "bash", "-o", "pipefail", "-c", script]
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            shell = subprocess.Popen(command, cwd=self._folder, env=self._env, start_new_session=True, **streams)
            self._shells.append(shell)
            os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOWAIT)
            output.seek(0)
            return output.read()

    def replay(self, transcript):
        """Runs the commands in one shell. One that is shown printing nothing must also succeed."""
        steps = parse(transcript)
        output = self._run("".join(f"{as_typed(step.command)}printf '{SEPARATOR}%d{SEPARATOR}' $?\n" for step in steps))
        pieces = output.split(SEPARATOR)[:-1]
        assert len(pieces) == 2 * len(steps), f"$ {steps[len(pieces) // 2].command}did not end:\n{output}"
        for step, printed, status in zip(steps, pieces[::2], pieces[1::2], strict=True):
            assert matches(step.expected, printed), f"$ {step.command}prints\n{printed}\nand not\n{step.expected}"
            assert step.expected.strip() or status == "0", f"$ {step.command}exits with {status}"
