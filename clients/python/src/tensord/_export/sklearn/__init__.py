"""Importing this registers every scikit-learn converter."""

import importlib
import pkgutil

from tensord._export.sklearn.release import OLDEST, RELEASE
from tensord.errors import ExportError

if RELEASE < OLDEST:
    raise ExportError("export needs scikit-learn {}.{} or later, and this is {}.{}".format(*OLDEST, *RELEASE))

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
