"""The tests of `dev` itself. Arguments go to pytest."""

from tools.dev import pytest_runner
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    return pytest_runner.run("tests/dev", request.arguments)


SUITE = Suite("the logic of this command", run)
