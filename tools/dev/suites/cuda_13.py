"""The CUDA tests with the newest ONNX Runtime, which is for CUDA 13. Arguments as for `core`."""

from tools.dev import gtest
from tools.dev.suites import Counts, Request, Suite
from tools.dev.targets import cuda_sim

PROGRAMS = ["cuda_tests", "cuda_plugin_tests", "providers_tests"]
# The sweep of faults takes longer than all the rest, and exercises only ortbind's own code.
WITHOUT_SWEEP = "-Every/FaultsOnSim.*"


def run(request: Request) -> Counts:
    chosen = Request(request.target_name, request.arguments or [*PROGRAMS, WITHOUT_SWEEP])
    return gtest.run(chosen, variant="asan", target=cuda_sim.prepare(cuda_sim.NEWEST_CUDA))


SUITE = Suite(
    "the CUDA tests with the newest provider, on CUDA 13", run, ["cuda-sim"], lane="other"
)
