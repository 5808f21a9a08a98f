"""A model with many inputs and outputs, where whatever is done for each one adds up."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _peers
from tools.dev.benchmarks._peers import FLOOR, JYUZAWA, OFFICIAL_ARRAYS, OFFICIAL_BEST, PYTHON
from tools.dev.benchmarks._race import Schedule, Times, race
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    work = _peers.floats("many_ports", 16, ports=48)
    samples = race(target, _peers.bound_sides(target), work, Schedule())
    times = Times("a bound run with 48 inputs and 48 outputs", samples)
    yield times.cost(FLOOR, at_most=1.03)
    yield times.speedup(OFFICIAL_BEST, at_least=1.5, headline="a run with 48 inputs and 48 outputs")
    yield from times.speedups(OFFICIAL_ARRAYS, JYUZAWA, PYTHON)


BENCHMARK = Benchmark("a bound run with 48 inputs and 48 outputs", run)
