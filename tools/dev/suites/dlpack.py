"""DLPack through the C ABI, against numpy's. Arguments go to pytest."""

from tools.dev import pytest_runner
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    env = request.target.environment()
    return pytest_runner.run("tests/core/providers/test_dlpack.py", request.arguments, env)


SUITE = Suite("DLPack against numpy", run, ["cpu", "cuda-sim", "cuda"], lane="other")
