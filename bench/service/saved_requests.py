"""Keeps each measured request as a file, to be replayed under a profiler."""

import re

from bench.service.client import JSON, Request
from bench.settings import Settings


def save_request(settings: Settings, name: str, request: Request) -> None:
    """Writes the body, and beside it a curl configuration that sends it: curl -K NAME.curl."""
    stem = settings.build_dir / "bench-requests" / re.sub(r"\W+", "-", name.lower())
    body = stem.with_suffix(".json" if request.content_type == JSON else ".safetensors")
    body.parent.mkdir(exist_ok=True)
    body.write_bytes(request.body)
    stem.with_suffix(".curl").write_text(
        f'url = "http://127.0.0.1:8080{request.path}"\n'
        f'header = "Content-Type: {request.content_type}"\n'
        f'data-binary = "@{body}"\n'
    )
