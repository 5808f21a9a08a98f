"""Layouts of state through the C ABI, against onnxruntime. Arguments go to pytest."""

from tools.dev import pytest_runner
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    env = request.target.environment()
    arguments = ["--ignore=tests/layouts/test_exporters.py", *request.arguments]
    return pytest_runner.run("tests/layouts", arguments, env)


SUITE = Suite(
    "random layouts of state, and the advice of refusals", run, ("cpu", "webgpu"), lane="other"
)
