"""A quick run of what `scripts/generated-exports pipelines` tries by the thousand."""

import pytest

from tests.support.generated_pipelines import outcome


@pytest.mark.parametrize("seed", range(7, 27))
def test_a_generated_pipeline_gives_the_librarys_values(seed):
    verdict, detail = outcome(seed)
    assert verdict == "right", detail
