"""Two threads on one session, each with its own binding: does anything of ours make them wait?"""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _peers
from tools.dev.benchmarks._peers import FLOOR
from tools.dev.benchmarks._race import Schedule, race
from tools.dev.benchmarks._workers import java, native
from tools.dev.targets import Target

WORK = "runs a second with two threads on one session, over those with one"


def run(target: Target) -> Iterator[Row]:
    sides = {
        f"{name} {threads}": make(side, threads=threads)
        for name, make, side in (
            ("ours", java, "FixedShapes.Ortbind"),
            ("floor", native, "floor/bound"),
        )
        for threads in (1, 2)
    }
    work = {**_peers.floats("one_node", 16), "turn": 40}
    samples = race(target, sides, work, Schedule(java_warm_up=20))
    ours, floor = (
        [2 * one / two for one, two in zip(samples[f"{name} 1"], samples[f"{name} 2"], strict=True)]
        for name in ("ours", "floor")
    )
    yield Row(WORK, "times", ours, FLOOR, floor, at_least=0.95)


BENCHMARK = Benchmark("how two threads on one session scale", run)
