"""libm picks its code by the processor, so the engine may take from it only functions that have one right answer."""

import re

import pytest

from tests.support.commands import output
from tests.support.program import BINARY, PACKAGE_FOLDER

EXACT = re.compile(
    "(ceil|copysign|fabs|floor|fmax|fmin|fmod|frexp|ilogb|ldexp|l?l?rint|l?l?round|modf|nearbyint|nextafter|scalbn|sqrt"
    "|trunc)f?"
)


def symbols(path, kind):
    return {line.partition("@")[0] for line in output("nm", "--dynamic", kind, "--just-symbols", path).split()}


@pytest.mark.parametrize("engine", [BINARY, PACKAGE_FOLDER / "tensord/_native.abi3.so"], ids=["server", "module"])
def test_no_approximate_function_is_imported(engine):
    libm = symbols(re.search(r"libm\.so\S* => (\S+)", output("ldd", engine))[1], "--defined-only")
    assert "exp" in libm
    imported = symbols(engine, "--undefined-only") & libm
    assert [name for name in sorted(imported) if not EXACT.fullmatch(name)] == [], "see core/kernels/math"
