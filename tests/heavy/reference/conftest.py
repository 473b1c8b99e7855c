"""TensorFlow takes seconds to import, so only the tests that ask for it pay."""

import importlib

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def server():
    """One is enough: which thread runs an operator does not change its bits."""
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def tf():
    return importlib.import_module("tensorflow")


@pytest.fixture(scope="session")
def keras(tf):
    return tf.keras
