"""Pipelines that answer with their inputs, and records in each JSON form."""

import json

from tests.support.formats import JSON
from tests.support.pipelines import write_pipeline
from tests.support.server import Server

JSON_LINES = "application/x-ndjson"


def write_echo(folder, name, inputs, **members):
    return write_pipeline(folder, name, inputs=inputs, steps=[], outputs=list(inputs), **members)


def echo_server(folder, flags, pipelines):
    """Serves each set of inputs as NAME, and as NAME_lax, which ignores extra fields."""
    for name, inputs in pipelines.items():
        write_echo(folder, name, inputs)
        write_echo(folder, f"{name}_lax", inputs, extra_fields="ignore")
    return Server("--pipelines", folder, *flags)


def call(server, pipeline, body, content_type=JSON):
    """Text and bytes are sent as they are."""
    text = body if isinstance(body, (str, bytes)) else json.dumps(body)
    return server.post(
        f"/v1/pipelines/{pipeline}", text.encode() if isinstance(text, str) else text, content_type, JSON
    )


def forms(records, write=json.dumps):
    """A body and its type, for each form that holds a list of objects."""
    yield write(records), JSON
    for key in "records", "instances", "dataframe_records":
        yield write({key: records}), JSON
    yield "\n".join(map(write, records)), JSON_LINES
    if len(records) == 1:
        yield write(records[0]), JSON
