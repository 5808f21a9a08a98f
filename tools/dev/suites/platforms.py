"""The native packages of every platform. Needs qemu-user and Wine. Arguments go to pytest."""

from tools.dev import pytest_runner
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    return pytest_runner.run("tests/platforms", request.arguments)


SUITE = Suite(
    "all four cores; arm64 under qemu-user, Windows under Wine", run, default=False, minutes=120
)
