"""The tests of tests/core/concurrency under ThreadSanitizer. Arguments are as for `core`."""

from dataclasses import replace

from tools.dev import gtest
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    arguments = ["concurrency_tests", *request.arguments]
    return gtest.run(replace(request, arguments=arguments), variant="tsan")


SUITE = Suite("the concurrent GoogleTest tests under TSan", run, ["cpu", "cuda-sim"], lane="other")
