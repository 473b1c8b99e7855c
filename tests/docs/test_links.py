"""Each link between the pages leads to a file, and to a heading in it."""

import re

import pytest

from tests.support.program import ROOT

MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL, *sorted(ROOT.glob("docs/operators/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_sound(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not is_sound(page, link)] == []


def test_the_readme_counts_the_operators():
    entries = re.findall(r"\bX\(\w+\)", (ROOT / "core/ops/list.h").read_text().partition("\\\n")[2])
    assert f" {len(entries)} [operators]" in (ROOT / "README.md").read_text()


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in MANUAL if f"](docs/{page.name})" not in readme] == []
