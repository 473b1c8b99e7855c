"""The command line: python -m tensord backfill PIPELINE IN OUT."""

import argparse
import signal
import sys
import time
from pathlib import Path

import tensord
from tensord._arrays.exact import pyarrow


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tensord")
    about = "Run a row-wise pipeline over a table of any size, and write Parquet."
    command = parser.add_subparsers(dest="command", required=True).add_parser("backfill", help=about, description=about)
    command.add_argument("pipeline", metavar="PIPELINE", type=Path, help="the pipeline's file")
    command.add_argument("source", metavar="IN", type=Path, help="a Parquet file or folder, .csv, .tsv or .jsonl")
    command.add_argument("target", metavar="OUT", type=Path, help="a Parquet file; it appears whole or not at all")
    for option, meaning in {
        "--keep": "columns of IN to copy, before the outputs",
        "--outputs": "write only these outputs, and run only the steps that they need",
    }.items():
        command.add_argument(option, metavar="a,b", type=lambda names: names.split(","), action="extend", help=meaning)
    command.add_argument(
        "--rejects",
        metavar="FILE",
        type=Path,
        help="go on past bad rows, and list them here: as .parquet, .csv, or else JSON Lines",
    )
    return parser


def _fail(reason: object) -> int:
    print("tensord:", " ".join(str(reason).splitlines()), file=sys.stderr)
    return 1


def _backfill(options: argparse.Namespace) -> int:
    try:
        pa = pyarrow()
    except ImportError as error:
        return _fail(error)
    from tensord._backfill.run import backfill

    start = time.monotonic()
    try:
        pipeline = tensord.load(options.pipeline)
        counts = backfill(
            pipeline, options.source, options.target, options.keep or [], options.rejects, options.outputs
        )
    except (tensord.TensordError, pa.ArrowException, ImportError, OSError, ValueError) as error:
        return _fail(error)
    closing = (
        f"wrote {counts.written:,} of {counts.read:,} rows to {options.target} in {time.monotonic() - start:.1f} s"
    )
    if counts.rejected:
        closing += f"; {counts.rejected:,} rejected, in {options.rejects}"
    if counts.defaults:
        closing += "\ndefaults taken: " + ", ".join(f"{name} {count:,}" for name, count in counts.defaults.items())
    print(closing, file=sys.stderr)
    return 0


def main() -> int:
    options = _parser().parse_args()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that unfinished files are removed
    try:
        return _backfill(options)
    except KeyboardInterrupt:
        _fail("interrupted")
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
