"""Tables as Arrow IPC bodies, written by pyarrow."""

import io

import pyarrow as pa

STREAM, FILE = "application/vnd.apache.arrow.stream", "application/vnd.apache.arrow.file"


def written(batches, new=pa.ipc.new_stream, schema=None, **options):
    sink = io.BytesIO()
    with new(sink, schema or batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write(batch)
    return sink.getvalue()
