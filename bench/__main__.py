"""Runs the chosen sections, printing each result as it arrives."""

import argparse
import sys
from pathlib import Path

from bench import compare
from bench.publish.page import publish
from bench.report import describe_machine
from bench.sections import SECTIONS, run_section
from bench.settings import BenchError, Settings


def parse_arguments() -> tuple[list[str], Settings, bool, Path | None]:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Measures tensord against its peers.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=7, help="interleaved rounds (default: %(default)s)")
    parser.add_argument("--isa", default="auto", help="as for tensord (default: %(default)s)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases with this in their name")
    parser.add_argument("--data", type=Path, metavar="DIR", help="has adult.csv and sms.csv (default: made-up rows)")
    parser.add_argument("--publish", action="store_true", help="then rewrite docs/performance.md and its chart")
    parser.add_argument("--publish-saved", action="store_true", help="the same from the saved results, with no run")
    parser.add_argument("--against", type=Path, metavar="DIR", help="compare only with the tensord built in DIR")
    parser.add_argument("--build-dir", type=Path, default=Path("build"), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for section in arguments.sections:
        if section not in SECTIONS:
            parser.error(f"no section {section!r}; choose from {', '.join(SECTIONS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.publish and arguments.only:
        parser.error("--publish takes whole sections, so it cannot go with --only")
    settings = Settings(arguments.build_dir.resolve(), arguments.rounds, arguments.isa, arguments.only, arguments.data)
    sections = [] if arguments.publish_saved else arguments.sections or list(SECTIONS)
    return sections, settings, arguments.publish or arguments.publish_saved, arguments.against


def measure(sections: list[str], settings: Settings) -> None:
    print(f"{describe_machine()}. Figures are the median (lowest-highest) of {settings.rounds} rounds, [target].")
    results = [result for section in sections for result in run_section(section, settings)]
    if not results:
        raise BenchError(f"no case has {settings.only!r} in its name")
    print(f"\nTargets missed: {sum(figure.missed for result in results for figure in result.figures)}")


def main() -> None:
    sections, settings, publishing, other_build = parse_arguments()
    try:
        if other_build:
            for result in compare.run(settings, other_build.resolve()):
                print(result, flush=True)
        elif sections:
            measure(sections, settings)
        if publishing:
            publish(settings)
    except BenchError as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
