import runpy

from tensord._engine import operators

from tests.support.program import BINARY, ROOT


def test_the_reference_is_what_the_descriptors_say():
    generated = runpy.run_path(ROOT / "scripts/operator_reference.py")["pages"](operators().values(), BINARY)
    saved = {path: path.read_text() for path in [ROOT / "docs/operators.md", *ROOT.glob("docs/operators/*")]}
    assert saved == generated, "run scripts/operator_reference.py"
