"""An output bound to a memory, so that each run leaves a new result to take and close."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _peers
from tools.dev.benchmarks._peers import CPP, FLOOR
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import java, native
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    sides = {
        OURS: java("FixedShapes.OrtbindFetching"),
        FLOOR: native("floor/fetching"),
        CPP: native("ortbind/fetching"),
    }
    work = _peers.floats("one_node", 16)
    samples = race(target, sides, work, Schedule())
    times = Times("a run of one node, then output() and close()", samples)
    yield times.cost(FLOOR, at_most=1.2)
    yield times.cost(CPP)


BENCHMARK = Benchmark("a run whose result is taken with output() and closed", run)
