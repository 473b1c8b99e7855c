"""Rewrites what lies between <!-- NAME --> and <!-- /NAME --> in the page, and draws its chart."""

from collections import Counter
from collections.abc import Mapping, Sequence

from bench.publish import chart, tables
from bench.report import Result, load, results_path
from bench.sections import SECTIONS
from bench.settings import ROOT, BenchError, Settings

PAGE = ROOT / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")

# A title, the section, the label of the figure, and text that a case's name must contain.
CHART_GROUPS = [
    ("Server CPU, against FastAPI", "fastapi", "speed over FastAPI", ""),
    ("Exports, against ONNX Runtime", "exports", "speed over ONNX Runtime", ""),
    ("Server CPU, against MLServer", "servers", "speed over MLServer", ""),
    ("Kernels, against the fastest of three libraries", "kernels", "speed over the fastest", "geometric mean"),
    ("Operators, against TensorFlow", "features", "speed over TensorFlow", ""),
    ("Tables in process, against polars", "transform", "speed over polars", ""),
]


def _split(page: str, name: str) -> tuple[str, str, str]:
    """The page up to and with the opening marker, the text between the two, and the rest."""
    before, opening, rest = page.partition(f"<!-- {name} -->\n")
    text, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise BenchError(f"{PAGE} has no markers for {name}")
    return before + opening, text.strip(), closing + after


def _replace(page: str, name: str, text: str) -> str:
    before, _, after = _split(page, name)
    return f"{before}\n{text}\n\n{after}"


def _chart_groups(results: Mapping[str, Sequence[Result]]) -> dict[str, chart.Bars]:
    groups: dict[str, chart.Bars] = {}
    for title, section, label, text in CHART_GROUPS:
        cases = [result for result in results[section] if text in result.name]
        if bars := [(case.name, figure) for case in cases for figure in case.figures if figure.label == label]:
            groups[title] = bars
    return groups


def _measured_on(conditions: str) -> str:
    return f"Measured on {conditions}."


def publish(settings: Settings) -> None:
    """A section with no saved results keeps its tables, and the chart is drawn only if it has all of its own.

    A whole run states its conditions once. A section repeats them only where its own differ.
    """
    saved = {section: load(path) for section in SECTIONS if (path := results_path(settings, section)).exists()}
    if not saved:
        raise BenchError("no results are saved; run scripts/bench")
    page = PAGE.read_text()
    if len(saved) == len(SECTIONS):
        [(usual, _)] = Counter(conditions for conditions, _ in saved.values()).most_common(1)
        page = _replace(page, "conditions", _measured_on(usual))
    results = {section: section_results for section, (_, section_results) in saved.items()}
    _, stated, _ = _split(page, "conditions")
    for section, (conditions, _) in saved.items():
        remarks = [] if _measured_on(conditions) == stated else [_measured_on(conditions)]
        page = _replace(page, section, "\n\n".join([tables.markdown(results[section]), *remarks]))
    PAGE.write_text(page)
    print(f"Wrote {', '.join(results)} in {PAGE}")
    if all(section in results for _, section, _, _ in CHART_GROUPS):
        CHART.write_text(chart.draw(_chart_groups(results)))
        print(f"Wrote {CHART}")
