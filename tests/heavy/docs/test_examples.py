"""The examples of the pages that need a large package, a balancer, Node or Java."""

import pytest

from tests.support.pages import HEAVY_PAGES, run_examples


@pytest.mark.parametrize("page", HEAVY_PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    run_examples(page, tmp_path)
