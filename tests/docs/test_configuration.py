"""docs/configuration.md says of each option what --help says."""

import re

from tests.support.program import ROOT, tensord


def test_the_option_table_matches_the_help():
    usage = tensord("--help").stdout.decode()
    in_help = re.findall(r"^  (--\S+(?: [A-Z]+)?)(?:  \(default: (.*)\))?\n +(.*)", usage, re.MULTILINE)
    page = (ROOT / "docs/configuration.md").read_text().replace("`", "")
    rows = [line.split("|")[1:-1] for line in page.splitlines() if line.startswith("| --")]
    assert in_help
    assert [tuple(cell.strip() for cell in row) for row in rows] == in_help
