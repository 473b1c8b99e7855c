"""A quick run of what `scripts/generated-exports functions` does at length."""

from tests.support.generated_functions import outcome

COUNT = 60


def test_generated_functions_give_the_library_s_values():
    outcomes = [outcome(seed) for seed in range(COUNT)]
    assert [detail for verdict, detail in outcomes if verdict in ("wrong", "crashed")] == []
    assert sum(verdict == "refused" for verdict, _ in outcomes) <= COUNT // 10
