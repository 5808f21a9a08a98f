"""Decoding with a model whose cache is larger than its weights: speed and memory."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _peers, _workers
from tools.dev.benchmarks._peers import OFFICIAL_BEST, THROUGH_HOST
from tools.dev.benchmarks._race import OURS, Schedule, Times, launch, race, time_rounds
from tools.dev.benchmarks._workers import Settings, Side, java
from tools.dev.targets import Target

TOKENS = 256
STRIDE = 8
BATCH = 4
# 12 layers of keys and values, each 8 heads of 64 floats.
BYTES_PER_TOKEN = 12 * 2 * 8 * 64 * 4
WORK = f"{TOKENS} tokens in a batch of {BATCH}, with a cache of 50 MB"


def run(target: Target) -> Iterator[Row]:
    if target.name in {"cpu", "cuda"}:
        yield _against_the_official_binding(target)
    if target.name == "cpu":
        yield _growth(target)
    else:
        yield from _against_the_host(target)


def work(name: str, batch: int = BATCH, tokens: int = TOKENS, stride: int = STRIDE) -> Settings:
    model = _workers.models() / f"{name}.onnx"
    return _peers.decoding(model, heads=8, batch=batch, tokens=tokens, stride=stride)


def _against_the_official_binding(target: Target) -> Row:
    sides = {name: _peers.decoding_sides(target)[name] for name in (OURS, OFFICIAL_BEST)}
    turns = TOKENS // STRIDE
    schedule = Schedule(launches=2, rounds=3, turns=turns, warm_up=turns, java_warm_up=0)
    [row] = Times(
        f"the cache-heavy model, {WORK}", race(target, sides, work("cache_heavy"), schedule)
    ).no_slower()
    return row


def _against_the_host(target: Target) -> Iterator[Row]:
    sides = {
        OURS: Side("java", "Decoding.Ortbind", heap="32m"),
        THROUGH_HOST: Side("java", "Decoding.OrtbindThroughHost", heap="32m"),
    }
    schedule = Schedule(rounds=5, turns=TOKENS // STRIDE, warm_up=0, java_warm_up=0)
    # No matrix products: a software driver's would hide every copy.
    with launch(target, sides, work("cache_only")) as workers:
        times = Times(f"the cache-only model, {WORK}", time_rounds(workers, schedule))
        ours, theirs = (worker.peak_bytes() for worker in workers.values())
    headline = f"a cache-only decode on {_peers.place(target)}"
    yield times.speedup(THROUGH_HOST, at_least=1.25, headline=headline)
    # A software driver's device memory is the process's own; a GPU's is not.
    if target.name == "webgpu":
        peak = "the process's peak memory in that decode"
        yield Row(peak, "bytes", [ours], THROUGH_HOST, [theirs], at_most=0.6)


def _growth(target: Target) -> Row:
    """The peak of a process that decodes ten times as far, less that of one that does not."""
    short = EFFORT.choose(full=TOKENS, quick=2 * STRIDE)
    peaks = []
    for tokens in (short, 10 * short):
        decoding = work("cache_heavy", 1, tokens)
        with launch(target, {OURS: java("Decoding.Ortbind")}, decoding) as workers:
            workers[OURS].steps(tokens // STRIDE)
            peaks.append(workers[OURS].peak_bytes())
    reserved = 2 * BYTES_PER_TOKEN * 9 * short
    label = f"growth of peak memory from {short} tokens to {10 * short:,}"
    peer = "the growth of the two reserved buffers"
    return Row(label, "bytes", [peaks[1] - peaks[0]], peer, [reserved], at_most=1.1)


BENCHMARK = Benchmark("a cache-heavy decode: speed and memory", run, ("cpu", "webgpu", "cuda"))
