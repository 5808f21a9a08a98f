"""Converting a million values between float and float16."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import java, native, python
from tools.dev.targets import Target

MEMCPY = "a memcpy of the floats"
OFFICIAL = "the official binding's Fp16Conversions"
NUMPY = "numpy"


def run(target: Target) -> Iterator[Row]:
    sides = {
        OURS: java("Halves.Ortbind"),
        MEMCPY: native("floor/memcpy"),
        OFFICIAL: java("Halves.Official"),
        NUMPY: python("converting"),
    }
    schedule = Schedule(launches=3, rounds=10, java_warm_up=20)
    for source, result in (("float32", "float16"), ("float16", "float32")):
        samples = race(target, sides, {"count": 1_000_000, "to": result}, schedule)
        times = Times(f"a million values from {source} to {result}", samples)
        yield times.cost(MEMCPY, at_most=1.5)
        yield from times.speedups(OFFICIAL, NUMPY)


BENCHMARK = Benchmark("float to float16 and back, against memcpy", run)
