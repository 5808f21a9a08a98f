import json

import pytest

from tools.dev import bench
from tools.dev.benchmarks import Benchmark, Row, interleave

pytestmark = pytest.mark.usefixtures("without_webgpu")


def run(*rows, check, on="cpu"):
    return bench.run({"b": Benchmark("", lambda _: rows, [on])}, [], None, check=check)


def test_the_score_is_the_median_ratio_of_the_rounds():
    row = Row("work", "ns", [10, 40, 90, 8, 5], "floor", [10, 20, 30, 2, 1])
    assert row.score == (3, 2, 4)


@pytest.mark.parametrize(
    ("goal", "met"),
    [
        ({"at_most": 0.5}, True),
        ({"at_most": 0.49}, False),
        ({"speedup": True, "at_least": 2}, True),
        ({"speedup": True, "at_least": 2.01}, False),
        ({}, None),
    ],
)
def test_a_goal_is_met_up_to_its_bound(goal, met):
    assert Row("work", "ns", [10], "peer", [20], **goal).met is met


def test_a_goal_of_zero_is_a_goal():
    assert Row("heap", "bytes", [16], at_most=0).met is False


def test_samples_that_do_not_pair_up_are_refused():
    with pytest.raises(ValueError, match="one sample for each"):
        Row("work", "ns", [1, 2], "peer", [1])


def test_a_miss_fails_only_a_check_and_is_recorded(capsys):
    missed = Row("work", "ns", [30], "floor", [20], at_most=1.1)
    assert run(missed, check=False) == 0
    assert run(missed, check=True) == 1
    assert "1.5 times floor; goal: at most 1.1" in capsys.readouterr().out
    [record] = json.loads(bench.RESULTS.read_text())["rows"]
    assert (record["score"]["median"], record["met"], record["target"]) == (1.5, False, "cpu")


def test_a_check_passes_only_on_what_was_measured():
    met = Row("work", "ns", [1], at_most=1)
    assert run(met, check=True) == 0
    assert run(met, check=True, on="webgpu") == 1
    assert run(check=True) == 1


def test_the_sides_take_turns_going_first():
    clock = iter(range(6))
    sides = {"a": lambda: next(clock), "b": lambda: next(clock)}
    assert interleave(3, sides) == {"a": [0, 3, 4], "b": [1, 2, 5]}
