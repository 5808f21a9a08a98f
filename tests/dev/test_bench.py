import math
from xml.etree import ElementTree

import numpy as np
import pytest

from tools.dev import bench
from tools.dev.benchmarks import Benchmark, Row, _weights, interleave
from tools.dev.benchmarks._race import require_equal
from tools.dev.process import DevError

pytestmark = pytest.mark.usefixtures("without_webgpu")


def run(*rows, check, on="cpu"):
    return bench.run({"b": Benchmark("", lambda _: rows, [on])}, [], None, check=check)


def test_the_score_is_the_median_ratio_of_the_rounds():
    row = Row("work", "ns", [10, 40, 90, 8, 5], "floor", [10, 20, 30, 2, 1])
    assert row.score == (3, 2, 4)


@pytest.mark.parametrize(
    ("goal", "verdict"),
    [
        ({"at_most": 0.5}, "met"),
        ({"at_most": 0.49}, "missed"),
        ({"speedup": True, "at_least": 2}, "met"),
        ({"speedup": True, "at_least": 2.01}, "missed"),
        ({}, ""),
    ],
)
def test_a_goal_is_met_up_to_its_bound(goal, verdict):
    assert Row("work", "ns", [10], "peer", [20], **goal).verdict == verdict


@pytest.mark.parametrize(
    ("theirs", "verdict"),
    [([101, 102, 103], "met"), ([97, 99, 103], "tie"), ([97, 98, 99], "missed")],
)
def test_only_quartiles_on_both_sides_of_the_bound_are_a_tie(theirs, verdict):
    row = Row("work", "ns", [100] * 3, "peer", theirs, speedup=True, at_least=1, may_tie=True)
    assert row.verdict == verdict


def test_a_goal_of_zero_is_a_goal():
    assert Row("heap", "bytes", [16], at_most=0).verdict == "missed"


def test_samples_that_do_not_pair_up_are_refused():
    with pytest.raises(ValueError, match="one sample for each"):
        Row("work", "ns", [1, 2], "peer", [1])


def test_a_miss_fails_only_a_check(capsys):
    missed = Row("work", "ns", [30], "floor", [20], at_most=1.1)
    assert run(missed, check=False) == 0
    assert run(missed, check=True) == 1
    assert "1.50 times floor: 30 ns against 20 ns; goal: at most 1.1" in capsys.readouterr().out


def test_a_check_passes_only_on_what_was_measured():
    met = Row("work", "ns", [1], at_most=1)
    assert run(met, check=True) == 0
    assert run(met, check=True, on="webgpu") == 1
    assert run(check=True) == 1


def test_the_sides_take_turns_going_first():
    clock = iter(range(6))
    sides = {"a": lambda: next(clock), "b": lambda: next(clock)}
    assert interleave(3, sides) == {"a": [0, 3, 4], "b": [1, 2, 5]}


@pytest.mark.parametrize(
    ("results", "complaint"),
    [
        ({"a": [1, 2], "b": [1, 2.01]}, "b and a disagree: value 1"),
        ({"a": [1, 2], "b": [1, math.nan]}, "disagree"),
        ({"a": [1, 2], "b": [1]}, "b gave 1 values"),
        ({"a": [0, 0], "b": [0, 0]}, "computed nothing"),
    ],
)
def test_sides_that_do_not_agree_are_not_compared(results, complaint):
    with pytest.raises(DevError, match=complaint):
        require_equal(results)


@pytest.fixture
def page():
    bench.DOCS.mkdir()
    file = bench.DOCS / "performance.md"
    file.write_text("before\n<!-- results: generated -->\nstale\n<!-- end of results -->\nafter\n")
    return file


def two_benchmarks():
    fast = Row("x", "ns", [1500], "a peer", [4500], speedup=True, at_least=2, headline="a < b")
    small = Row("y", "bytes", [16], at_most=0)
    return {"fast": Benchmark("", lambda _: [fast]), "small": Benchmark("", lambda _: [small])}


def test_the_manual_gets_the_latest_run_of_each_benchmark(page):
    known = two_benchmarks()
    for name in known:
        bench.run(known, [name], None, check=False)
    bench.publish(known)
    lines = page.read_text("utf-8").splitlines()
    assert (lines[0], lines[-1], "stale" in lines) == ("before", "after", False)
    assert "| `fast`: x | a peer | 1.50 µs | 4.50 µs | 3 times as fast | at least 2: met |" in lines
    assert "| `small`: y |  | 16 bytes |  |  | at most 0: **missed** |" in lines
    words = list(ElementTree.parse(bench.DOCS / "performance.svg").getroot().itertext())
    assert {"a < b", "3.00"} <= set(words)


def test_neither_a_partial_run_nor_a_quick_one_reaches_the_manual(page):
    known = two_benchmarks()
    bench.run(known, ["fast"], None, check=False)
    bench.run(known, ["small"], None, check=False, quick=True)
    with pytest.raises(DevError, match="no results for small on cpu"):
        bench.publish(known)
    assert "stale" in page.read_text()


def test_a_rehearsal_runs_only_when_quick_and_prints_no_figure(capsys):
    row = Row("work", "tokens/s", [4321], "peer", [1234], at_least=3)
    known = {"b": Benchmark("", lambda _: [row], ["cuda"], rehearsals=["cpu"])}
    with pytest.raises(DevError, match="does not run on cpu"):
        bench.run(known, ["b"], "cpu", check=False)
    assert bench.run(known, ["b"], "cpu", check=False, quick=True) == 0
    printed = capsys.readouterr().out
    assert "ran work, against peer" in printed
    assert "tokens/s" not in printed


def test_a_wider_tolerance_still_has_a_bound():
    require_equal({"a": [10.0, 1.0], "b": [10.0, 1.25]}, tolerance=0.03)
    with pytest.raises(DevError, match="disagree"):
        require_equal({"a": [10.0, 1.0], "b": [10.0, 1.35]}, tolerance=0.03)


def test_random_weights_are_float16_numbers_of_a_trained_models_size(tmp_path):
    count = _weights.CHUNK // 2 + 5
    _weights.write(tmp_path / "weights", 2 * count)
    values = np.fromfile(tmp_path / "weights", "<f2").astype(float)
    assert len(values) == count
    assert np.all((np.abs(values) >= 1 / 128) & (np.abs(values) < 1 / 16))
    assert abs(values.mean()) < 1e-4
