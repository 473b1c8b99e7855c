import runpy

from tests.support.program import ROOT


def test_the_list_is_what_the_exporters_tables_say():
    script = runpy.run_path(ROOT / "scripts/export_reference.py")
    assert script["PAGE"].read_text() == script["page"](), "run scripts/export_reference.py"
