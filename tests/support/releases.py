"""Cases that depend on the installed release of a reference library."""

import pytest
import sklearn
from packaging.version import Version

BEFORE_SKLEARN_1_8 = Version(sklearn.__version__) < Version("1.8")


def since_sklearn_1_8(parameter):
    return pytest.param(parameter, marks=pytest.mark.skipif(BEFORE_SKLEARN_1_8, reason="scikit-learn 1.8 changed this"))
