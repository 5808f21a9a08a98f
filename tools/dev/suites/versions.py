"""The C++ tests on other versions of ONNX Runtime than the pinned one. Arguments as for `core`."""

from collections.abc import Sequence
from pathlib import Path

from tools.dev import gtest, onnxruntime, process
from tools.dev.suites import Counts, Request, Suite

# Filters of GoogleTest, in which all patterns after the "-" leave tests out. These tests are slow,
# and exercise only ortbind's own code.
BEHAVIOUR = ["-*NarrowFloats*", "Conversions*", "LargeTensors*"]
# ONNX Runtime 1.23 cannot tell a scalar from an unknown rank.
BEHAVIOUR_OF_OLDEST = [*BEHAVIOUR, "*.AnUnknownRankIsNotAScalar"]
KNOWN_FAULTS = ["core_tests", "KnownFaults*", "OrtMessages*", "SteadyResults*"]


def run(request: Request) -> Counts:
    versions: list[tuple[str, Path, Sequence[str]]] = [
        ("oldest", onnxruntime.library("onnxruntime-oldest"), BEHAVIOUR_OF_OLDEST),
        ("faulty", onnxruntime.library("onnxruntime-faulty"), KNOWN_FAULTS),
        ("newest", onnxruntime.wheel_library("onnxruntime-newest"), BEHAVIOUR),
    ]
    counts = Counts()
    for name, library, tests in versions:
        process.say(f"with the {name} ONNX Runtime, {library}")
        chosen = Request(request.target_name, request.arguments or tests)
        counts += gtest.run(chosen, variant="asan", onnxruntime=library)
    return counts


SUITE = Suite("the core's tests on the oldest and the newest ONNX Runtime", run, ("cpu",))
