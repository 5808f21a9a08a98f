"""`ortbind check`: that it passes where ortbind is right, and fails where the device is not."""

import json
import os
from pathlib import Path

import pytest

TARGET = os.environ["ORTBIND_TEST_TARGET"]
DEVICE = os.environ["ORTBIND_TEST_DEVICE"]

GUARANTEES = ["fresh-inputs", "results-stay", "shapes", "mistakes", "closing", "counted-copies"]
GUARANTEES += ["bounds", "state", "threads", "leaks"]
DECODES = ["kv-cache", "uneven-rows", "padding"]
CUDA_ONLY = ["pinned-memory", "streams", "graphs", "graph-state", "graph-decode"]
ALL = [*GUARANTEES, "copies", "state-copies", *DECODES, *CUDA_ONLY, "bandwidth", "bound-run"]
NEED_KERNELS = [*DECODES, "graph-decode"]

on_cpu = pytest.mark.skipif(TARGET != "cpu", reason="no device can change it")
on_simulator = pytest.mark.skipif(TARGET != "cuda-sim", reason="needs the simulator's faults")


def check(cli, names, *words, **simulator):
    settings = {f"CUDA_SIM_{name.upper()}": str(value) for name, value in simulator.items()}
    if TARGET == "cuda-sim":
        settings["ORT_ENABLE_XQA"] = "0"  # That kernel reads its sizes back from the GPU's code.
    only = ["--only", ",".join(names)] if names else []
    return cli.attempt("check", "--device", DEVICE, *only, *words, env=os.environ | settings)


def outcomes(result):
    return {each["name"]: each for each in json.loads(result.stdout)["checks"]}


def statuses(result):
    return {name: each["status"] for name, each in outcomes(result).items()}


def test_every_check_that_applies_passes(cli):
    names = [name for name in ALL if name not in NEED_KERNELS] if TARGET == "cuda-sim" else []
    result = check(cli, names, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "cuda_sim" not in result.stderr  # The simulator prints any misuse of CUDA.
    report, found = json.loads(result.stdout), outcomes(result)
    skipped = [] if DEVICE.startswith("cuda") else CUDA_ONLY
    if TARGET == "webgpu" and "ortbind refuses it here" in found["padding"]["reason"]:
        skipped = ["padding", *skipped]
    expected = {name: "skipped" if name in skipped else "passed" for name in names or ALL}
    assert list(statuses(result).items()) == list(expected.items())
    assert [name for name, each in found.items() if each["reason"]] == skipped
    counts = [report[status] for status in ("passed", "failed", "skipped")]
    assert counts == [len(expected) - len(skipped), 0, len(skipped)]

    assert report["device"] == DEVICE
    assert Path(report["onnxruntime"]["path"]).samefile(os.environ["ORTBIND_ONNXRUNTIME"])
    copies = {figure["name"] for figure in found["bandwidth"]["figures"]}
    hosts = ["cpu", "cuda-pinned:0"] if DEVICE.startswith("cuda") else ["cpu"]
    pairs = [(DEVICE, DEVICE), *((a, b) for h in hosts for a, b in [(h, DEVICE), (DEVICE, h)])]
    assert copies == {f"{source} to {target}" for source, target in pairs}
    plain, bound, speedup = (figure["value"] for figure in found["bound-run"]["figures"])
    assert speedup == pytest.approx(plain / bound)


def test_the_text_names_the_versions_and_the_device_that_auto_chose(cli):
    versions = cli.json("devices")
    text = cli.succeed("check", "--only", "streams", "--only", "mistakes").stdout
    header, lines, summary = (part.splitlines() for part in text.split("\n\n"))
    fields = {name: value.strip() for name, value in (line.split("  ", 1) for line in header)}
    assert fields["ortbind"] == versions["ortbind_version"]
    assert fields["ONNX Runtime"] == versions["onnxruntime"]["version"]
    [detail] = [each["detail"] for each in versions["devices"] if each["name"] == DEVICE]
    assert fields["Device"] == f"{DEVICE}: {detail}"
    assert f"auto chose {DEVICE}" in fields["Choice"]
    assert lines[0].split()[:2] == ["passed", "mistakes"]
    if DEVICE.startswith("cuda"):
        assert summary == [f"On {DEVICE}: 2 passed, 0 failed, 0 skipped"]
    else:
        assert lines[1].split(maxsplit=2) == ["skipped", "streams", "only CUDA has this"]
        assert summary == [f"On {DEVICE}: 1 passed, 0 failed, 1 skipped"]


@on_cpu
def test_an_unknown_check_is_a_usage_error_that_lists_the_known_ones(cli):
    message = cli.fail("check", "--only", "copies,nonsense", status=2)
    assert '"nonsense"' in message
    assert ", ".join(ALL) in message


@on_cpu
def test_a_missing_device_is_an_error_and_no_check_of_the_cpu(cli):
    assert "migraphx" in cli.fail("check", "--device", "migraphx:0").lower()


@on_simulator
def test_a_check_fails_on_a_failed_copy_and_the_rest_go_on(cli):
    result = check(cli, ["fresh-inputs", "results-stay", "graphs"], fail_copy=6)
    assert result.returncode == 1
    _, lines, summary = (part.splitlines() for part in result.stdout.split("\n\n"))
    assert [line.split()[:2] for line in lines] == [
        ["FAILED", "fresh-inputs"],
        ["passed", "results-stay"],
        ["passed", "graphs"],
    ]
    assert "a fault injected by the CUDA simulator" in lines[0]
    assert summary[0] == "On cuda:0: 2 passed, 1 failed, 0 skipped"
    assert "bug report" in summary[1]
    assert "error: 1 of 3 checks failed" in result.stderr


@on_simulator
def test_no_check_passes_on_a_device_that_cannot_copy(cli):
    result = check(cli, [], "--json", fail_copy=6, keep_failing=1)
    assert result.returncode == 1
    assert statuses(result) == dict.fromkeys(ALL, "failed")


@on_simulator
def test_a_decode_fails_on_its_values_alone_when_kernels_compute_nothing(cli):
    # Values are compared last, so this also shows that all the calls before that work on CUDA.
    result = check(cli, NEED_KERNELS, "--json", ledger_only=1)
    assert result.returncode == 1
    assert statuses(result) == dict.fromkeys(NEED_KERNELS, "failed")
    for each in outcomes(result).values():
        assert "against the CPU" in each["reason"]
        assert "values are wrong" in each["reason"]


@on_simulator
def test_it_checks_the_gpu_that_is_named(cli):
    report = cli.json("check", "--device", "cuda:1", "--only", "pinned-memory,streams,graphs")
    assert (report["device"], report["passed"]) == ("cuda:1", 3)
    assert report["device_detail"].startswith("CUDA simulator 1 (CUDA ")
