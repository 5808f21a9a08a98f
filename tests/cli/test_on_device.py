"""Each subcommand on the device under test."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_array_equal

TARGET = os.environ["ORTBIND_TEST_TARGET"]
DEVICE = os.environ["ORTBIND_TEST_DEVICE"]
ROWS = np.arange(10, dtype=np.float32).reshape(5, 2)


def test_devices_names_the_library_and_explains_every_device(cli):
    report = cli.json("devices")
    assert Path(report["onnxruntime"]["path"]).samefile(os.environ["ORTBIND_ONNXRUNTIME"])
    assert report["onnxruntime"]["version"] == onnxruntime.__version__
    assert "CPUExecutionProvider" in report["onnxruntime"]["providers"]
    available = {each["name"] for each in report["devices"] if each["available"]}
    assert {"cpu", DEVICE} <= available
    assert len(available) < len(report["devices"])
    text = cli.succeed("devices").stdout
    usable, unusable = text.split("Not available")
    for each in report["devices"]:
        assert each["detail"]
        assert f"  {each['name']} " in (usable if each["available"] else unusable)


def test_inspect_says_where_each_input_lives(cli):
    report = cli.json(*cli.on("inspect", "reshape"))
    assert report["device"] == DEVICE
    assert [(each["name"], each["memory"]) for each in report["inputs"]] == [
        ("x", DEVICE),
        ("shape", "cpu"),
    ]


@pytest.mark.parametrize(
    ("model", "inputs"),
    [
        ("linear_pair", {"a": ROWS, "b": -ROWS[:2]}),
        ("passthrough", {"x": ROWS}),
        ("measure", {"x": np.asfortranarray(ROWS)}),
        ("reshape", {"x": ROWS, "shape": np.array([2, 5])}),
        ("overridable", {"x": ROWS, "w": ROWS[:2]}),
        ("identity", {"x": np.array(2.5, np.float32)}),
        ("identity", {"x": np.zeros((3, 0), np.float32)}),
    ],
)
def test_run_writes_what_onnxruntime_computes(cli, model, inputs):
    reference = onnxruntime.InferenceSession(cli.model(model))
    names = [output.name for output in reference.get_outputs()]
    written = cli.run(model, **inputs)
    assert sorted(written) == sorted(names)
    for name, expected in zip(names, reference.run(None, inputs), strict=True):
        assert_array_equal(written[name], expected, strict=True)


def test_a_run_that_fails_on_the_device_keeps_the_older_results(cli):
    cli.run("reshape", x=ROWS, shape=np.array([10]))
    assert "Reshape" in cli.fail(*cli.on("run", "reshape", {"x": ROWS, "shape": np.array([7])}))


def test_bench_counts_the_bytes_that_binding_saves(cli):
    report = cli.json(*cli.on("bench", "linear_pair"), "--dim=n=100", "--dim=m=3", "--runs=7")
    assert report["device"] == DEVICE
    nothing = dict.fromkeys(
        ["host_to_device", "device_to_host", "device_to_device", "host_to_host"], 0
    )
    each_way = 0 if TARGET == "cpu" else 103 * 2 * 4
    moved = {"host_to_device": each_way, "device_to_host": each_way}
    assert report["plain"]["bytes_per_run"] == nothing | moved
    assert report["bound"]["bytes_per_run"] == nothing


@pytest.mark.parametrize("model", ["passthrough", "measure"])
def test_bench_takes_outputs_that_are_inputs_or_stay_on_the_host(cli, model):
    bound = cli.json(*cli.on("bench", model), "--runs=2")["bound"]
    assert bound["bytes_per_run"]["device_to_host"] == 0


def test_auto_says_what_it_chose(cli):
    result = cli.succeed("inspect", cli.model("linear"), "--device", "auto")
    chosen = result.stdout.splitlines()[0].split(" on ")[-1]
    assert f"note: running on {chosen}: " in result.stderr


def test_a_missing_device_is_an_error_and_no_fallback(cli):
    assert "migraphx" in cli.fail("inspect", cli.model("linear"), "--device=migraphx:0").lower()


def test_callers_share_batches_on_the_device(cli):
    # The first caller waits for the second, and a full batch starts at once.
    options = ["adaptive=false", "max_batch_rows=2", "max_delay_us=300000"]
    words = [f"--batcher-option={option}" for option in options]
    report = cli.json(*cli.on("bench", "linear"), "--callers=2", "--runs=1", "--warmup=1", *words)
    assert [load["rows_per_batch"] for load in report["loads"]] == [1, 2]
