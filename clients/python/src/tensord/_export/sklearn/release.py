"""The installed release of scikit-learn, for the converters whose arithmetic depends on it."""

import sklearn

OLDEST = (1, 6)
RELEASE = tuple(int(number) for number in sklearn.__version__.split(".")[:2])
