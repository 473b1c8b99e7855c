"""A quick run of what `scripts/generated-exports values` does at length."""

from tests.support.generated_values import outcome

COUNT = 30


def test_generated_python_gives_python_s_values():
    outcomes = [outcome(seed) for seed in range(COUNT)]
    assert [detail for verdict, detail in outcomes if verdict in ("wrong", "crashed")] == []
    assert sum(verdict == "refused" for verdict, _ in outcomes) <= COUNT // 10
