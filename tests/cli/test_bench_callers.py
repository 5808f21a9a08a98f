"""What `ortbind bench --callers` runs and reports. No test here depends on how fast it is."""

import numpy as np
import pytest

from tests.models import FLOAT, graph, node, tensor

WAYS = ("unbatched", "batched")


@pytest.mark.parametrize(
    ("callers", "runs", "steps"), [(1, 1, [1]), (4, 2, [1, 2, 4]), (11, 5, [1, 2, 4, 8, 11])]
)
def test_every_caller_of_every_step_makes_its_requests(cli, callers, runs, steps):
    report = cli.json(*cli.on("bench", "linear"), "--callers", callers, "--runs", runs)
    assert list(report) == ["device", "inputs", "loads", "unbatched_because"]
    assert report["unbatched_because"] == ""
    assert [load["callers"] for load in report["loads"]] == steps
    for load in report["loads"]:
        assert 1 <= load["rows_per_batch"] <= load["callers"]
        unbatched, batched = (load[way]["requests_per_second"] for way in WAYS)
        assert load["speedup"] == batched / unbatched
        for way in WAYS:
            times = load[way]["latency_us"]
            assert load[way]["requests"] == load["callers"] * runs
            assert 0 < times["min"] <= times["p50"] <= times["p99"] <= times["max"]
            # Little's law: no more requests are in flight than there are callers.
            assert load[way]["requests_per_second"] * times["mean"] / 1e6 <= load["callers"]


def test_without_a_number_of_runs_each_way_gets_half_a_second(cli):
    (load,) = cli.json(*cli.on("bench", "linear"), "--callers=1")["loads"]
    for way in WAYS:
        assert load[way]["requests"] >= 6
        assert load[way]["requests"] / load[way]["requests_per_second"] >= 0.499


def test_the_plot_marks_both_ways_and_reaches_the_highest_throughput(cli):
    text = cli.succeed(*cli.on("bench", "linear"), "--callers=3", "--runs=4").stdout
    lines = text.splitlines()
    plot = [line.partition("|")[2] for line in lines if "|" in line]
    marks = "".join(plot).replace(" ", "")
    assert set(marks) <= set("o#*")
    assert 1 <= len(marks.replace("o", "")) <= 3
    assert 1 <= len(marks.replace("#", "")) <= 3
    assert max(map(len, plot)) == 60
    assert plot[0] or plot[-1]
    heading = next(i for i, line in enumerate(lines) if line.startswith("callers"))
    assert [line.split()[0] for line in lines[heading + 1 : heading + 4]] == ["1", "2", "3"]
    assert lines[-1].startswith("With 3 callers, the batcher serves ")


def test_a_model_whose_rows_affect_each_other_is_measured_with_the_reason(cli):
    x, y = (tensor(name, FLOAT, ["batch", 2]) for name in "xy")
    model = graph([node("Softmax", "x", "y", axis=0)], [x], [y])
    words = [*cli.on("bench", model), "--callers=4", "--runs=3"]
    report = cli.json(*words)
    assert "Softmax" in report["unbatched_because"]
    assert [load["rows_per_batch"] for load in report["loads"]] == [1, 1, 1]
    assert "It ran each request alone: " in cli.succeed(*words).stdout
    assert not cli.json(*words, "--batcher-option=allow_dependent_rows=true")["unbatched_because"]


def test_callers_wait_for_room_in_a_small_queue(cli):
    words = ["--callers=8", "--runs=20", "--batcher-option=max_queued_requests=1"]
    assert cli.json(*cli.on("bench", "linear"), *words)["loads"][-1]["batched"]["requests"] == 160


@pytest.mark.parametrize("model", ["zipmap_strings", "optional_echo", "linear_fixed"])
def test_other_kinds_of_model_are_measured(cli, model):
    assert len(cli.json(*cli.on("bench", model), "--callers=2", "--runs=2")["loads"]) == 2


@pytest.mark.parametrize("words", ["--callers=0", "--callers=4097", "--batcher-option=adaptive=0"])
def test_a_wrong_command_line_names_the_flag(cli, words):
    assert "--callers" in cli.fail(*cli.on("bench", "linear"), words, status=2)


def test_an_unknown_option_lists_the_known_ones(cli):
    message = cli.fail(*cli.on("bench", "linear"), "--callers=2", "--batcher-option=rows=2")
    assert "max_batch_rows" in message
    assert "made up" not in message


def test_a_failure_on_made_up_inputs_says_so(cli):
    words = cli.on("bench", "reshape", {"x": np.zeros(3, np.float32)})
    assert "Inputs were made up" in cli.fail(*words, "--callers=4")
