"""The generator on Optimum's export, whose cache is copied by Concat in every step."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import Benchmark, Row, _generation
from tools.dev.benchmarks._generation import IN_TURN
from tools.dev.benchmarks._peers import LIMIT, OF_THE_LIMIT, OFFICIAL_BEST
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    model = real_models.decoder() / "model.onnx"
    official = java("Generating.Official", in_place="false", requests=_generation.KINDS)
    sides = {**_generation.with_limit(in_place=False), IN_TURN: official}
    rates = _generation.throughput(target, model, sides)
    work = f"{_generation.LOAD}, as Optimum exports it"
    yield _generation.gain(work, rates, IN_TURN, at_least=2)
    yield _generation.gain(work, rates, LIMIT, at_least=OF_THE_LIMIT)
    yield from _generation.alone(target, model, "one request", OFFICIAL_BEST, official)


BENCHMARK = Benchmark("generating text with a cache that grows by Concat", run)
