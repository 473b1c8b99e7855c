"""The examples in the README and the manual."""

import pytest

from tests.support.pages import LIGHT_PAGES, run_examples


@pytest.mark.parametrize("page", LIGHT_PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path):
    run_examples(page, tmp_path)
