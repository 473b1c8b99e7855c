"""Runs the chosen sections, printing each result as it arrives."""

import argparse
import sys
from pathlib import Path

from bench.report import describe_machine
from bench.sections import SECTIONS, run_section
from bench.settings import BenchError, Settings


def parse_arguments() -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Measures tensord against its peers.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=7, help="interleaved rounds (default: %(default)s)")
    parser.add_argument("--isa", default="auto", help="as for tensord (default: %(default)s)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases with this in their name")
    parser.add_argument("--build-dir", type=Path, default=Path("build"), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for section in arguments.sections:
        if section not in SECTIONS:
            parser.error(f"no section {section!r}; choose from {', '.join(SECTIONS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    settings = Settings(arguments.build_dir.resolve(), arguments.rounds, arguments.isa, arguments.only)
    return arguments.sections or list(SECTIONS), settings


def main() -> None:
    sections, settings = parse_arguments()
    print(f"{describe_machine()}. Figures are the median (lowest-highest) of {settings.rounds} rounds, [target].")
    try:
        results = [result for section in sections for result in run_section(section, settings)]
    except BenchError as error:
        sys.exit(f"bench: {error}")
    print(f"\nTargets missed: {sum(figure.missed for result in results for figure in result.figures)}")


if __name__ == "__main__":
    main()
