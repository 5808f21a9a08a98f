"""A real decoder, whose weights cost far more to read than its cache does."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import Benchmark, Row, _peers
from tools.dev.benchmarks._race import Schedule, Times, race
from tools.dev.targets import Target

TOKENS = 16


def run(target: Target) -> Iterator[Row]:
    model = real_models.decoder() / "model.onnx"
    work = _peers.decoding(model, heads=3, batch=1, tokens=TOKENS, stride=1)
    schedule = Schedule(launches=3, rounds=3, turns=TOKENS, warm_up=TOKENS, java_warm_up=0)
    samples = race(target, _peers.decoding_sides(target), work, schedule)
    yield from Times(f"SmolLM2-135M, {TOKENS} tokens", samples).no_slower()


BENCHMARK = Benchmark("decoding with SmolLM2-135M", run, ("cpu", "cuda"))
