"""The C++ tests. Arguments are a GoogleTest filter, or GoogleTest's own flags."""

from tools.dev import gtest, targets
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    return gtest.run(request, variant="asan")


SUITE = Suite("GoogleTest under ASan and UBSan", run, targets.ALL, lane="other")
