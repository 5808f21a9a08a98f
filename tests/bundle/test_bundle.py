"""The bundle as its user has it: in another folder, with nothing of dev's in the environment."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ARCHIVE = Path(os.environ["ORTBIND_TEST_BUNDLE"])
RUNTIME = Path(os.environ["ORTBIND_ONNXRUNTIME"])
SIMULATED = os.environ["ORTBIND_TEST_TARGET"] == "cuda-sim"
CHECKOUT = Path(__file__).resolve().parents[2]
TESTS = ["cuda-tests", "cuda-plugin-tests", "java-tests"]
BENCHMARKS = ["gpu-decoder", "gpu-encoder", "gpu-generator", "gpu-batcher", "chain"]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere") / "with a space"
    folder.mkdir()
    subprocess.run(["tar", "-xf", ARCHIVE, "-C", folder], check=True)
    # As in a wheel: no JNI library, and only a versioned name.
    (folder / "capi").mkdir()
    (folder / "capi/libonnxruntime.so.1.99.0").symlink_to(RUNTIME)
    for provider in RUNTIME.parent.glob("libonnxruntime_providers_*"):
        (folder / "capi" / provider.name).symlink_to(provider)
    return folder / "ortbind-bundle"


def run(bundle, *words, **variables):
    """Returns the exit status, the report, and the status and detail of each part."""
    place = ["--cuda", os.environ["ORTBIND_TEST_CUDA"]] if SIMULATED else ["--device", "cpu"]
    env = {"PATH": os.defpath, "PYTHON": sys.executable, "JAVA_HOME": "/nowhere", **variables}
    command = [bundle / "run", "--onnxruntime", "capi", *place, *words]
    result = subprocess.run(
        command, cwd=bundle.parent, env=env, capture_output=True, encoding="utf-8", check=False
    )
    report = (bundle.parent / "report.txt").read_text("utf-8")
    print(report, result.stderr)
    assert report == result.stdout
    lines = re.findall(r"(?m)^(\w+) +(\S+) +\d+ s +(.*)", report.partition("== summary")[2])
    return result.returncode, report, {name: (status, text) for status, name, text in lines}


def test_every_part_passes_and_nothing_but_a_gpu_gives_figures(bundle):
    status, report, parts = run(bundle)
    assert status == 0
    assert {name: outcome for name, (outcome, _) in parts.items()} == {
        "check": "ok",
        **dict.fromkeys(TESTS, "ok" if SIMULATED else "skipped"),
        **dict.fromkeys(BENCHMARKS, "ok"),
    }
    assert not re.search("tokens/s|times as fast|goal", report)
    assert report.count("with CUDA graphs, against the official") == (2 if SIMULATED else 0)
    if SIMULATED:
        assert "not a GPU" in report.splitlines()[1]
        assert "GB/s" not in report
    assert not (bundle / ".deps").exists()


def test_its_programs_take_no_library_from_the_checkout(bundle):
    programs = sorted((bundle / "bin").iterdir())
    env = {"LD_LIBRARY_PATH": str(bundle / "lib"), "PATH": os.defpath}
    found = subprocess.check_output(["ldd", *programs], env=env, text=True)
    assert found.count(f"{bundle}/lib/libortbind.so.1") == len(programs)
    for absent in ("not found", str(CHECKOUT), ".deps"):
        assert absent not in found


def test_another_version_than_the_official_bindings_skips_the_benchmarks(bundle):
    manifest = bundle / "bundle.json"
    original = manifest.read_text()
    manifest.write_text(json.dumps(json.loads(original) | {"official_binding": "1.2.3"}))
    try:
        status, _, parts = run(bundle, "chain")
    finally:
        manifest.write_text(original)
    assert (status, parts["chain"][0]) == (1, "skipped")
    assert "only ONNX Runtime 1.2.3" in parts["chain"][1]


@pytest.mark.parametrize("flag", ["--onnxruntime", "--cuda"])
def test_a_folder_without_the_libraries_is_named(bundle, flag):
    status, report, parts = run(bundle, flag, "nothing-here")
    assert (status, parts) == (1, {})
    assert "nothing-here" in report


@pytest.mark.skipif(not SIMULATED, reason="needs the simulator's faults")
def test_it_goes_on_after_a_part_that_fails(bundle):
    status, report, parts = run(bundle, "check", "chain", CUDA_SIM_FAIL_COPY="30")
    assert status == 1
    assert [outcome for outcome, _ in parts.values()] == ["FAILED", "ok"]
    assert "a fault injected by the CUDA simulator" in report
