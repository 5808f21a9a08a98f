"""What a bundle can run. Each part prints its output and returns how it ended."""

import functools
import json
import os
from collections.abc import Callable
from typing import NamedTuple

from tools.dev import bench, bundled, process
from tools.dev.benchmarks import EFFORT
from tools.dev.bundled.machine import COMMAND, Machine
from tools.dev.paths import ROOT
from tools.dev.suites import junit_counts

BENCHMARKS = ("gpu-decoder", "gpu-encoder", "gpu-generator", "gpu-batcher", "chain")
# Those that need no kernel and time nothing.
SIMULATED_CHECKS = (
    "fresh-inputs,results-stay,shapes,mistakes,closing,counted-copies,bounds,state,threads,leaks,"
    "copies,state-copies,pinned-memory,streams,graphs,graph-state"
)
TIME_LIMIT = "300s"


class Outcome(NamedTuple):
    # One of ok, FAILED and skipped.
    status: str
    detail: str


NEEDS_CUDA = Outcome("skipped", "these tests need CUDA")


def check(machine: Machine) -> Outcome:
    only = ["--only", SIMULATED_CHECKS] if machine.target.name == "cuda-sim" else []
    status, output = _execute(machine, [COMMAND, "check", "--device", machine.target.device, *only])
    totals = [line for line in output.splitlines() if line.startswith("On ")]
    return Outcome("FAILED" if status else "ok", totals[-1] if totals else f"exit status {status}")


def core_tests(program: str, machine: Machine) -> Outcome:
    if machine.target.name == "cpu":
        return NEEDS_CUDA
    flags = ["--gtest_brief=1", f"--gtest_output=xml:{program}/report.xml"]
    return _test(machine, [ROOT / bundled.PROGRAMS / program, *flags], program)


def java_tests(machine: Machine) -> Outcome:
    if machine.target.name == "cpu":
        return NEEDS_CUDA
    command = [
        *bundled.java(),
        f"--class-path={os.pathsep.join(map(str, bundled.classpath(bundled.JAVA_TESTS)))}",
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        "--select-package=dev.ortbind.cuda",
        "--details=summary",
        "--disable-banner",
        "--disable-ansi-colors",
        "--reports-dir=java",
    ]
    return _test(machine, command, "java")


def benchmark(name: str, machine: Machine) -> Outcome:
    official = json.loads((ROOT / bundled.MANIFEST).read_text())["official_binding"]
    if machine.onnxruntime_version != official:
        reason = f"the official binding here loads only ONNX Runtime {official}"
        return Outcome("skipped", f"{reason}, not {machine.onnxruntime_version}")
    verdicts = [
        row.verdict for row in bench.measure(bench.known_benchmarks()[name], machine.target)
    ]
    return Outcome("ok", "rehearsed, with no figures" if EFFORT.quick else bench.tally(verdicts))


def _test(machine: Machine, command: process.Command, reports: str) -> Outcome:
    status, _ = _execute(machine, command)
    counts = junit_counts((machine.scratch / reports).glob("*.xml"), status)
    return Outcome("ok" if counts.passed and not counts.failed else "FAILED", str(counts))


def _execute(machine: Machine, command: process.Command) -> tuple[int, str]:
    """With a time limit, so that one part that hangs does not cost the rest."""
    result = process.transcript(
        ["timeout", "--verbose", "--kill-after=10s", TIME_LIMIT, *command],
        env=machine.target.runtime_environment(),
        cwd=machine.scratch,
    )
    print(result.stdout.rstrip())
    return result.returncode, result.stdout


PARTS: dict[str, Callable[[Machine], Outcome]] = {
    "check": check,
    **{name.replace("_", "-"): functools.partial(core_tests, name) for name in bundled.CORE_TESTS},
    "java-tests": java_tests,
    **{name: functools.partial(benchmark, name) for name in BENCHMARKS},
}
