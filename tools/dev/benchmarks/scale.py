"""The batcher and the generator at their usual size and at ten times that, side by side."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tools.dev import real_models
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _generation, _serving, _texts, _workers
from tools.dev.benchmarks._peers import LIMIT, OF_THE_LIMIT
from tools.dev.benchmarks._race import OURS, Schedule, Times, launch, race, time_rounds
from tools.dev.benchmarks._workers import Settings, Side, java, native
from tools.dev.targets import Target

FACTOR = 10
USUAL = "the same at a tenth of the size"


def callers(target: Target) -> Iterator[Row]:
    sides = {
        name: java("Serving.Batched", callers=count, virtual="true", repeats=1)
        for name, count in ((OURS, FACTOR * _serving.CALLERS), (USUAL, _serving.CALLERS))
    }
    work = _serving.texts(_texts.query_lengths(FACTOR * _serving.CALLERS))
    name = f"all-MiniLM-L6-v2, {FACTOR * _serving.CALLERS} callers"
    return _compare(target, name, sides, work, dict.fromkeys(sides, FACTOR * _serving.CALLERS))


def queue(target: Target) -> Iterator[Row]:
    """The model is small, so that the time is the queue's."""
    depths = {OURS: FACTOR * 4096, USUAL: 4096}
    sides = {name: java("Serving.Queued", requests=depth) for name, depth in depths.items()}
    work = {"model": _workers.models() / "mlp_256.onnx", "traffic": "rows", "width": 256}
    return _compare(target, f"an MLP of width 256, {depths[OURS]:,} queued", sides, work, depths)


def slots(target: Target, model: Path) -> Iterator[Row]:
    counts = {OURS: FACTOR * 16, USUAL: 16}
    sides = {
        name: java("Generating.Ortbind", callers=count, requests=count, max_tokens=64)
        for name, count in counts.items()
    }
    work = _generation.requests_of(model, (4,), (8,))
    return _compare(target, f"SmolLM2-135M, {counts[OURS]} slots", sides, work, counts, rounds=2)


def prompts(target: Target, model: Path) -> Iterator[Row]:
    """Attention grows with the square of a prompt, so the work is what the limit takes."""
    sides = {OURS: _generation.ours(), LIMIT: native("limit/generations", in_place="true")}
    schedule = Schedule(launches=1, rounds=3, warm_up=0, java_warm_up=0)
    for length in EFFORT.choose(full=[200, FACTOR * 200], quick=[20]):
        work = {**_generation.requests_of(model, (length,), (4,)), "requests": 1}
        samples = race(target, sides, work, schedule, tolerance=0)
        times = Times(f"SmolLM2-135M, a prompt of {length:,} tokens and 4 new ones", samples)
        yield times.speedup(LIMIT, at_least=OF_THE_LIMIT)


def _compare(
    target: Target,
    name: str,
    sides: Mapping[str, Side],
    work: Settings,
    requests: Mapping[str, int],
    rounds: int = 5,
) -> Iterator[Row]:
    """The sides do different amounts of work, so their results are not compared."""
    schedule = Schedule(rounds=rounds, warm_up=1, java_warm_up=0)
    with launch(target, sides, {**work, "turn": 0}, tolerance=None) as workers:
        samples = time_rounds(workers, schedule)
        ours, usual = (workers[side].peak_bytes() for side in (OURS, USUAL))
    each = {side: [time / requests[side] for time in samples[side]] for side in sides}
    yield Times(f"{name}: time for each request", each).cost(USUAL, at_most=1, may_tie=True)
    yield Row(f"{name}: the process's peak memory", "bytes", [ours], USUAL, [usual], at_most=FACTOR)


def run(target: Target) -> Iterator[Row]:
    model = real_models.decoder_in_place() / "model.onnx"
    yield from callers(target)
    yield from queue(target)
    yield from slots(target, model)
    yield from prompts(target, model)


BENCHMARK = Benchmark("serving at ten times the callers, queue, slots and prompt", run)
