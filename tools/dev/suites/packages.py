"""Each way to install ortbind, taken outside the checkout. Arguments go to pytest."""

from tools.dev import pytest_runner
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    return pytest_runner.run("tests/packages", request.arguments)


SUITE = Suite("new projects on the packages for this platform", run, minutes=120, lane="other")
