"""A run into the caller's tensors, of a model so small that the binding is much of its cost."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _peers
from tools.dev.benchmarks._peers import CPP, FLOOR, JYUZAWA, OFFICIAL_ARRAYS, OFFICIAL_BEST, PYTHON
from tools.dev.benchmarks._race import OURS, Schedule, Times, launch, race
from tools.dev.benchmarks._workers import Worker, native
from tools.dev.targets import Target

WORK = "a bound run of one node, 16 floats"
COUNTED_RUNS = 10_000


def run(target: Target) -> Iterator[Row]:
    work = _peers.floats("one_node", 16)
    sides = _peers.bound_sides(target) | {CPP: native("ortbind/bound")}
    times = Times(WORK, race(target, sides, work, Schedule()))
    yield times.cost(FLOOR, at_most=1.10)
    yield times.cost(CPP)
    yield times.speedup(OFFICIAL_BEST, headline="a run of a one-node model")
    yield from times.speedups(OFFICIAL_ARRAYS, JYUZAWA, PYTHON)

    counted = {name: sides[name] for name in (OURS, FLOOR)}
    with launch(target, counted, work, count_allocations=True) as workers:
        heap = _per_run(workers[OURS], "java_heap_bytes")
        ours, floor = (_per_run(worker, "native_allocations") for worker in workers.values())
    yield Row("what that run allocates on the Java heap", "bytes", heap, at_most=0)
    added = [a - b for a, b in zip(ours, floor, strict=True)]
    yield Row("its native allocations beyond the floor's", "allocations", added, at_most=0)


def _per_run(worker: Worker, counter: str) -> list[float]:
    """The later of many counts, so that the compiler has done its work."""
    batches = EFFORT.choose(full=60, quick=5)
    return [worker.count(counter, COUNTED_RUNS) / COUNTED_RUNS for _ in range(batches)][-5:]


BENCHMARK = Benchmark("a bound run of a one-node model, and what it allocates", run)
