"""What `ortbind bench` runs and reports. No test here depends on how long anything takes."""

import contextlib
import json
import os
import pty

import numpy as np
import pytest

from tests.models import FLOAT, INT64, constant, graph, node, tensor


def shapes(cli, model, *words, **inputs):
    report = cli.json(*cli.on("bench", model, inputs), "--runs=1", *words)
    return {each["name"]: each["shape"] for each in report["inputs"]}


@pytest.mark.parametrize("runs", [1, 2, 300])
def test_percentiles_histogram_and_speedup_agree(cli, runs):
    report = cli.json(*cli.on("bench", "linear"), "--runs", runs)
    assert list(report) == ["device", "inputs", "runs", "plain", "bound", "speedup"]
    assert report["runs"] == runs
    for way in (report["plain"], report["bound"]):
        times, buckets = way["latency_us"], way["histogram"]
        assert 0 < times["min"] <= times["p50"] <= times["p90"] <= times["p99"] <= times["max"]
        assert times["min"] <= times["mean"] <= times["max"]
        assert sum(bucket["runs"] for bucket in buckets) == runs
        assert [each["to_us"] for each in buckets[:-1]] == [each["from_us"] for each in buckets[1:]]
        for percent in (50, 90, 99):
            time = times[f"p{percent}"]
            below = sum(each["runs"] for each in buckets if each["to_us"] < time)
            up_to = sum(each["runs"] for each in buckets if each["from_us"] <= time)
            assert below < runs * percent / 100 <= up_to
    medians = [report[way]["latency_us"]["p50"] for way in ("plain", "bound")]
    assert report["speedup"] == medians[0] / medians[1]


def test_text_shows_both_ways_side_by_side(cli):
    text = cli.succeed(*cli.on("bench", "linear"), "--dim", "n=4").stdout
    lines = [line.split() for line in text.splitlines()]
    assert ["x", "float32[4,", "2]"] in lines
    assert ["plain", "bound"] in lines
    assert ["runs", "up", "to", "plain", "bound"] in lines
    assert ["host", "to", "device,", "per", "run", "0", "B", "0", "B"] in lines
    assert "#" in text
    assert "times as fast" in text.splitlines()[-1]


def test_a_free_dimension_is_one_with_a_note(cli):
    result = cli.succeed(*cli.on("bench", "linear_pair"), "--dim=n=0", "--runs=1", "--json")
    assert result.stderr == 'note: dimension "m" is 1; change it with --dim m=N\n'
    assert [each["shape"] for each in json.loads(result.stdout)["inputs"]] == [[0, 2], [1, 2]]


def test_an_unnamed_dimension_is_named_by_input_and_axis(cli):
    x, y = (tensor(name, FLOAT, [2, None]) for name in "xy")
    assert shapes(cli, graph([node("Neg", "x", "y")], [x], [y]), "--dim=x:1=7") == {"x": [2, 7]}


def test_a_dimension_named_as_a_sum_is_added_up(cli):
    sizes = ["--dim=past_sequence_length=5", "--dim=sequence_length=2"]
    assert shapes(cli, "decoder_sum", *sizes)["attention_mask"] == [1, 7]


def test_a_given_input_sizes_the_made_up_ones(cli):
    given = np.zeros(6, np.float32)
    assert shapes(cli, "sum_and_difference", a=given) == {"a": [6], "b": [6]}
    message = cli.fail(*cli.on("bench", "sum_and_difference", {"a": given}), "--dim=n=5")
    assert '--dim makes n 5, but the file for input "a" makes it 6' in message


def test_an_unknown_rank_needs_a_file(cli):
    assert "add --input x=FILE.npy" in cli.fail(*cli.on("bench", "identity"))
    assert shapes(cli, "identity_string", x=np.array(["a", "b"])) == {"x": [2]}


def test_an_unknown_dimension_lists_the_known_ones(cli):
    message = cli.fail(*cli.on("bench", "linear_pair"), "--dim", "batch=4")
    assert 'no free dimension "batch"; they have: n, m' in message


@pytest.mark.parametrize("words", ["--dim=n=-1", "--dim=n=1.5", "--dim=n=", "--dim=n=1 --dim=n=2"])
def test_a_size_must_be_one_whole_number(cli, words):
    assert "--dim n" in cli.fail(*cli.on("bench", "linear"), *words.split(), status=2)


def test_a_shape_that_changes_at_every_run_is_measured(cli):
    nodes = [
        node("RandomUniformLike", "x", "noise"),
        node("Less", "noise half", "chosen"),
        node("NonZero", "chosen", "y"),
    ]
    x, y = tensor("x", FLOAT, [1000]), tensor("y", INT64, [1, "found"])
    model = graph(nodes, [x], [y], [constant("half", 0.5, np.float32)])
    assert cli.json(*cli.on("bench", model), "--runs=20")["runs"] == 20


@pytest.mark.parametrize("model", ["zipmap_strings", "optional_echo"])
def test_other_kinds_of_model_are_measured(cli, model):
    assert cli.json(*cli.on("bench", model), "--runs=3")["runs"] == 3


def test_a_failure_on_made_up_inputs_says_so(cli):
    message = cli.fail(*cli.on("bench", "reshape", {"x": np.zeros(3, np.float32)}))
    assert "Inputs were made up" in message


def test_progress_shows_on_a_terminal_and_is_wiped(cli):
    screen, terminal = pty.openpty()
    result = cli.succeed(*cli.on("bench", "linear_fixed"), "--runs=5", "--json", stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"% measuring" in shown
    assert shown.endswith(b" \r")
    assert json.loads(result.stdout)["runs"] == 5


@pytest.mark.parametrize("decoder", ["decoder_gqa", "decoder_sum"])
def test_a_decoders_inputs_are_one_step_of_a_decode(cli, decoder):
    ports = {each["name"]: each for each in cli.json(*cli.on("inspect", decoder))["inputs"]}
    past = next(each["shape"][2] for name, each in ports.items() if name.startswith("past"))
    fresh = ports["input_ids"]["shape"][1]
    assert shapes(cli, decoder)["attention_mask"] == [1, 2]
    found = shapes(cli, decoder, f"--dim={past}=5", f"--dim={fresh}=3")
    assert (found["input_ids"], found["attention_mask"]) == ([1, 3], [1, 8])
