"""The C++ tests on other versions of ONNX Runtime than the pinned one. Arguments as for `core`."""

from collections.abc import Sequence
from pathlib import Path

from tools.dev import gtest, onnxruntime, process
from tools.dev.suites import Counts, Request, Suite
from tools.dev.targets import webgpu

# Filters of GoogleTest, in which all patterns after the "-" leave tests out. These tests are slow,
# and exercise only ortbind's own code.
BEHAVIOUR = ["-*NarrowFloats*", "Conversions*", "LargeTensors*"]
# ONNX Runtime 1.23 cannot tell a scalar from an unknown rank.
BEHAVIOUR_OF_OLDEST = [*BEHAVIOUR, "*.AnUnknownRankIsNotAScalar"]
KNOWN_FAULTS = ["core_tests", "KnownFaults*", "OrtMessages*", "SteadyResults*", "NativeSessions*"]


def run(request: Request) -> Counts:
    counts = Counts()
    for library, tests in _versions(request.target_name):
        process.say(f"with {library}")
        chosen = Request(request.target_name, request.arguments or tests)
        counts += gtest.run(chosen, variant="asan", onnxruntime=library)
    return counts


def _versions(target: str) -> list[tuple[Path, Sequence[str]]]:
    """Each library, with the tests to run on it."""
    if target == "webgpu":
        return [(webgpu.library("onnxruntime-node-faulty"), KNOWN_FAULTS)]
    return [
        (onnxruntime.library("onnxruntime-oldest"), BEHAVIOUR_OF_OLDEST),
        (onnxruntime.library("onnxruntime-faulty"), KNOWN_FAULTS),
        (onnxruntime.wheel_library("onnxruntime-newest"), BEHAVIOUR),
    ]


SUITE = Suite(
    "the core's tests on other versions of ONNX Runtime", run, ("cpu", "webgpu"), lane="other"
)
