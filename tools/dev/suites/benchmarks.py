"""Shows that benchmarks run and that their sides agree. Nothing is held to a time.

Arguments name the benchmarks; by default, a few that need no real model.
"""

from tools.dev import bench
from tools.dev.suites import Counts, Request, Suite

LIGHT = ("bound", "request")


def run(request: Request) -> Counts:
    known = bench.known_benchmarks()
    counts = Counts()
    for name in request.arguments or LIGHT:
        status = bench.run(known, [name], None, check=False, quick=True)
        counts += Counts(passed=1) if status == 0 else Counts(failed=1)
    return counts


SUITE = Suite("a quick run of some benchmarks, whose sides must agree", run)
