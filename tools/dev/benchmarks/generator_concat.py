"""The generator on Optimum's export, whose cache is copied by Concat in every step."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import Benchmark, Row, _generation
from tools.dev.benchmarks._peers import OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target

IN_TURN = f"{OFFICIAL_BEST}, one request at a time"


def run(target: Target) -> Iterator[Row]:
    folder = real_models.decoder()
    official = java("Generating.Official", in_place="false", requests=_generation.KINDS)
    rates = _generation.throughput(target, folder, {OURS: _generation.ours(), IN_TURN: official})
    yield _generation.gain(f"{_generation.LOAD}, as Optimum exports it", rates, IN_TURN, 2)
    yield from _generation.alone(target, folder, "one request", OFFICIAL_BEST, official)


BENCHMARK = Benchmark("generating text with a cache that grows by Concat", run)
