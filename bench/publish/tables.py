"""A section's results as Markdown."""

from collections.abc import Sequence

from bench.report import Figure, Result


def _cell(figure: Figure) -> str:
    return f"**{figure.measured}**" if figure.is_loss else figure.measured


def _table(results: Sequence[Result]) -> str:
    labels = list(dict.fromkeys(figure.label for result in results for figure in result.figures))
    rows = [["Case", *labels], ["---"] * (len(labels) + 1)]
    for result in results:
        cells = {figure.label: _cell(figure) for figure in result.figures}
        rows.append([result.name, *(cells.get(label, "") for label in labels)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown(results: Sequence[Result]) -> str:
    """Results that lead with the same figure share a table."""
    tables: dict[str, list[Result]] = {}
    for result in results:
        if result.figures and (not result.is_summed_up or any(figure.is_loss for figure in result.figures)):
            tables.setdefault(result.figures[0].label, []).append(result)
    notes = [f"{result.name} {' '.join(result.note.split())}" for result in results if result.note]
    return "\n\n".join([*map(_table, tables.values()), *notes])
