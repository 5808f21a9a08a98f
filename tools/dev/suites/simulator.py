"""The CUDA simulator's own tests. Arguments are GoogleTest's flags."""

import tempfile
from pathlib import Path

from tools.dev import models, process
from tools.dev.suites import Counts, Request, Suite, junit_counts
from tools.dev.targets import cuda_sim


def run(request: Request) -> Counts:
    env = request.target.runtime_environment()
    env["ORTBIND_TEST_MODELS"] = str(models.build())
    program = cuda_sim.build(tests=True) / "bin/cuda_sim_tests"
    with tempfile.TemporaryDirectory() as scratch:
        report = f"--gtest_output=xml:{scratch}/report.xml"
        result = process.attempt([program, report, "--gtest_brief=1", *request.arguments], env=env)
        return junit_counts(Path(scratch).glob("*.xml"), result.returncode)


SUITE = Suite("the CUDA simulator's own tests", run, ["cuda-sim"], lane="other")
