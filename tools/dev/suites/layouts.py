"""Random layouts of state through the C ABI, against onnxruntime. Arguments go to pytest."""

from tools.dev import pytest_runner
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    env = request.target.environment()
    return pytest_runner.run("tests/layouts/test_random_layouts.py", request.arguments, env)


SUITE = Suite("random layouts of state", run, ("cpu", "webgpu"))
