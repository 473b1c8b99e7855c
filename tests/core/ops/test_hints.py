"""What an unknown operator's message offers."""

import re

import pytest
from tensord import TensordError
from tensord._engine import operators, run_operator

from tests.support.program import ROOT


def offered(name):
    with pytest.raises(TensordError, match="unknown operator") as caught:
        run_operator(name, {}, {})
    return re.findall(r"\b[A-Z]\w+", str(caught.value).partition(";")[2])


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("Sort", "SequenceArgSort"),
        ("Sum", "ReduceSum"),
        ("Dot", "MatMul"),
        ("Multiply", "Mul"),
        ("LengthsSum", "SequencePool"),
        ("pd.to_datetime", "ParseTime"),
        ("torch.sigmoid", "Sigmoid"),
        ("elementwise_div", "Div"),
        ("Transpoze", "Transpose"),
        ("sequence_pol", "SequencePool"),
        ("Sqtr", "Sqrt"),
        ("Addd", "Add"),
    ],
)
def test_a_usual_name_or_a_slip(name, first):
    assert offered(name)[0] == first


@pytest.mark.parametrize(
    "name", ["Sinh", "Cosh", "Atanh", "Nor", "Mode", "ScatterElements", "GatherND", "ReduceL2", "", ".", "x" * 99]
)
def test_another_operation_is_not_taken_for_a_slip(name):
    assert offered(name) == []


def test_each_hint_names_real_operators():
    rows = re.findall(r'\{"([a-z0-9 ]+)",\s+"', (ROOT / "core/ops/hints.c").read_text())
    names = " ".join(rows).split()
    assert len(set(names)) == len(names) > 100
    assert [name for name in names if not offered(name) or not set(offered(name)) <= set(operators())] == []
