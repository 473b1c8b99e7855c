"""Installs and starts MLServer and Triton. Their pins clash with the other peers', so each has an environment."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.service.process import Server, free_port, serving
from bench.settings import ROOT, BenchError, Settings

MLSERVER_MODELS = {"Transpose": "Transpose", "criteo": "Criteo"}
READY_PATH = "/v2/models/criteo/ready"


def _install(name: str, settings: Settings) -> Path:
    """Gives the environment's bin folder."""
    venv, requirements = settings.build_dir / f"{name}-venv", ROOT / "bench" / "peers" / f"{name}-requirements.txt"
    script = 'source scripts/common.sh; venv=$1; install_python_packages "$2"'
    pip = subprocess.run(["bash", "-ec", script, "-", venv, requirements], cwd=ROOT, capture_output=True, text=True)
    if pip.returncode:
        raise BenchError(f"{requirements.name} did not install: {pip.stderr.strip().splitlines()[-1]}")
    return venv / "bin"


@contextmanager
def mlserver(settings: Settings) -> Iterator[Server]:
    programs, port = _install("mlserver", settings), free_port()
    with tempfile.TemporaryDirectory() as directory:
        # With no parallel workers a request is not copied to another process.
        options = {"debug": False, "parallel_workers": 0, "metrics_endpoint": None, "gzip_enabled": False}
        addresses = {"host": "127.0.0.1", "http_port": port, "grpc_port": free_port()}
        folders = {"metrics_dir": f"{directory}/.metrics", "environments_dir": f"{directory}/.envs"}
        Path(directory, "settings.json").write_text(json.dumps(options | addresses | folders))
        for model, runtime in MLSERVER_MODELS.items():
            Path(directory, model).mkdir()
            description = {"name": model, "implementation": f"bench.peers.mlserver_models.{runtime}"}
            Path(directory, model, "model-settings.json").write_text(json.dumps(description))
        with serving("MLServer", [str(programs / "mlserver"), "start", directory], port, READY_PATH) as server:
            yield server


@contextmanager
def triton(settings: Settings) -> Iterator[Server]:
    programs, port = _install("triton", settings), free_port()
    command = [str(programs / "python"), "-m", "bench.peers.triton_models", str(port)]
    with (
        tempfile.TemporaryDirectory() as directory,
        serving("Triton", command, port, READY_PATH, {"PYTRITON_HOME": directory}) as server,
    ):
        yield server
