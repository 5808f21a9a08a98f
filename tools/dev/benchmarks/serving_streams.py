"""A batcher's streams on Silero VAD, against callers who each keep their own state."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import Benchmark, Row
from tools.dev.benchmarks._serving import CALLERS, SIDES, contest, limits
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    work = {
        "model": real_models.vad(),
        "traffic": "speech",
        "requests": 8 * CALLERS,
        "repeats": 8,
        "warm_up": 8,
    }
    found = contest(target, f"Silero VAD, {CALLERS} streams", SIDES | limits(), work, rounds=7)
    headline = f"Silero VAD for {CALLERS} streams"
    yield from found.against_baseline(at_least=1.4, headline=headline, real_model=True)


BENCHMARK = Benchmark("Silero VAD for 64 streams, with a batcher and without", run)
