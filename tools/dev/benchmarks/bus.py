"""Bytes between host and GPU, from the simulator's ledger. Nothing here is timed."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _peers, _workers, cache, chain
from tools.dev.benchmarks._peers import OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, launch
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    yield _chain(target)
    yield _decoder(target)


def _chain(target: Target) -> Row:
    sides = {
        OURS: java("Chain.Ortbind", between=target.device),
        OFFICIAL_BEST: java("Chain.Official"),
    }
    with launch(target, sides, chain.work("widening", "narrowing")) as workers:
        for worker in workers.values():
            worker.steps(1)
        ours, theirs = (worker.count("bus_bytes", 1) for worker in workers.values())
    return Row(
        f"across the bus in a step of {chain.WORK}", "bytes", [ours], OFFICIAL_BEST, [theirs]
    )


def _decoder(target: Target) -> Row:
    # The simulator cannot run a decoder's kernels, so there are no results to compare.
    counting = _peers.without_kernels(target)
    tokens = EFFORT.choose(full=cache.TOKENS, quick=4)
    moved = []
    for name in ("Decoding.Ortbind", "Decoding.Official"):
        with _workers.start(
            counting, java(name), cache.work("cache_heavy", 1, tokens, stride=1)
        ) as worker:
            moved.append(worker.count("bus_bytes", tokens) / tokens)
    label = f"across the bus for a token of the cache-heavy model, the mean of {tokens}"
    return Row(label, "bytes", moved[:1], OFFICIAL_BEST, moved[1:])


BENCHMARK = Benchmark("bytes between host and GPU, beside the official binding", run, ("cuda-sim",))
