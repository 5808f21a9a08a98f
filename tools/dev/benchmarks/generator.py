"""The generator on a cache in place, against a loop on the official binding; and prefix reuse."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import Benchmark, Row, _generation
from tools.dev.benchmarks._generation import IN_TURN
from tools.dev.benchmarks._peers import LIMIT, OF_THE_LIMIT, OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target

NONE_CACHED = "the same with none cached"


def run(target: Target) -> Iterator[Row]:
    model = real_models.decoder_in_place() / "model.onnx"
    official = java("Generating.Official", in_place="true", requests=_generation.KINDS)
    sides = {**_generation.with_limit(in_place=True), IN_TURN: official}
    rates = _generation.throughput(target, model, sides)
    yield _generation.gain(_generation.LOAD, rates, IN_TURN, at_least=4, **_generation.HEADLINE)
    yield _generation.gain(_generation.LOAD, rates, LIMIT, at_least=OF_THE_LIMIT)
    yield from _generation.alone(target, model, "one request", OFFICIAL_BEST, official)

    sides = {
        OURS: java("Generating.FirstToken", cached=480),
        NONE_CACHED: java("Generating.FirstToken", cached=0),
    }
    work = {"model": model, "prompt": 512, "turn": 0}
    samples = race(target, sides, work, Schedule(launches=1, rounds=5, warm_up=1, java_warm_up=0))
    times = Times("the first token, with 480 of 512 cached", samples)
    yield times.speedup(NONE_CACHED, at_least=8)


BENCHMARK = Benchmark("generating text for 16 callers, for one, and from a cached prefix", run)
