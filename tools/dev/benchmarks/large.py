"""A tensor of 4 MB, where only the copies count."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _peers
from tools.dev.benchmarks._peers import FLOOR, FLOOR_WITH_COPIES, OFFICIAL_ARRAYS, OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, Schedule, Times, launch, race
from tools.dev.benchmarks._workers import java, native
from tools.dev.targets import Target

SCHEDULE = Schedule(rounds=10, java_warm_up=5)


def run(target: Target) -> Iterator[Row]:
    # A turn starts with cold caches. JMH times those first steps and Google Benchmark does not, so
    # a turn must be long enough for them not to count.
    work = {**_peers.floats("one_node", 1 << 20), "turn": 100}
    sides = {
        OURS: java("FixedShapes.OrtbindCopying"),
        FLOOR_WITH_COPIES: native("floor/copying"),
        OFFICIAL_ARRAYS: java("FixedShapes.OfficialArrays"),
        OFFICIAL_BEST: java("FixedShapes.OfficialCopying"),
    }
    times = Times("4 MB in and out, from arrays", race(target, sides, work, SCHEDULE))
    yield times.cost(FLOOR_WITH_COPIES, at_most=1.10)
    yield times.speedup(OFFICIAL_ARRAYS)
    yield times.speedup(OFFICIAL_BEST, headline="4 MB in and out, from arrays")

    sides = {OURS: java("FixedShapes.OrtbindWrapping"), FLOOR: native("floor/bound")}
    yield Times("4 MB in and out, from segments", race(target, sides, work, SCHEDULE)).cost(FLOOR)
    with launch(target, sides, work) as workers:
        workers[FLOOR].time()
        copied = workers[OURS].count("copied_bytes", 100)
    yield Row("what 100 of those runs copy", "bytes", [copied], at_most=0)


BENCHMARK = Benchmark("a 4 MB tensor in and out, from arrays and from segments", run)
