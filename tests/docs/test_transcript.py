"""The runner of the examples accepts true transcripts and rejects false ones."""

import pytest

from tests.support.program import environment
from tests.support.transcript import Shell


def replay(transcript, folder):
    with Shell(folder, environment()) as shell:
        shell.replay(transcript)


@pytest.mark.parametrize(
    "transcript",
    [
        "$ word=one\n$ echo $word \\\n  two |\n  cat\none two\n",
        "$ cat <<'EOF' >file\n$ not a command\nEOF\n$ wc -l <file\n1\n",
        '$ printf \'{"a":1,\n"b":[2]}\'\n{"b": [2],\n "a": 1}\n',
        '$ echo \'{"a":[1,2,3],"b":4}\'\n{"a": [1, ...], "b": 4}\n',
        "$ echo refused >&2; false\nrefused\n",
    ],
)
def test_a_true_transcript(transcript, tmp_path):
    replay(transcript, tmp_path)


@pytest.mark.parametrize(
    "transcript",
    [
        "$ echo one\ntwo\n",
        "$ echo one\n",
        "$ false\n",
        "$ echo [1,2]\n[2,1]\n",
        "$ echo [1,2]\n[...,3]\n",
        "$ echo '\n",
    ],
)
def test_a_false_transcript(transcript, tmp_path):
    with pytest.raises(AssertionError):
        replay(transcript, tmp_path)
