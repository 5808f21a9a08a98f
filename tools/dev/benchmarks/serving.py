"""Many callers on one model: a batcher against one run for each request, on the same cores."""

import os
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from tools.dev import real_models
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _workers, interleave
from tools.dev.benchmarks._peers import OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, launch
from tools.dev.benchmarks._workers import Settings, Side, Worker, java
from tools.dev.targets import Target

CALLERS = 64
CORES = os.cpu_count() or 1
UNSORTED = "the official binding in unsorted batches of 32"
ON_PLATFORM_THREADS = "ortbind on platform threads"
PLAIN = "a plain run"
# The fastest of these is the baseline. On virtual threads, as many run at once as there are cores.
BASELINES = {
    "narrow": java("Serving.Official"),
    "narrow, on virtual threads": java("Serving.Official", virtual="true"),
    "wide": java("Serving.Official", intra_op_threads=CORES),
}


@dataclass(frozen=True)
class Contest:
    """Nanoseconds, by side and round: for each request, and at the 99th percentile of latency."""

    work: str
    times: Mapping[str, list[float]]
    latencies: Mapping[str, list[float]]

    def speedup(self, peer: str, side: str, **goal: Any) -> Row:
        work = f"{self.work}: time for each request"
        return Row(work, "ns", self.times[OURS], peer, self.times[side], speedup=True, **goal)

    def latency(self, peer: str, side: str) -> Row:
        work = f"{self.work}: 99th percentile of latency"
        return Row(work, "ns", self.latencies[OURS], peer, self.latencies[side])

    def against_baseline(self, **goal: Any) -> Iterator[Row]:
        fastest = min(BASELINES, key=lambda name: statistics.median(self.times[name]))
        yield self.speedup(OFFICIAL_BEST, fastest, **goal)
        if UNSORTED in self.times:
            yield self.speedup(UNSORTED, UNSORTED, at_least=3)
        yield self.latency(OFFICIAL_BEST, fastest)
        # A platform thread sleeps in the kernel for each request, which small models notice.
        work = f"{self.work}: time for each request, with ortbind's callers on platform threads"
        ours = self.times[ON_PLATFORM_THREADS]
        yield Row(work, "ns", ours, OFFICIAL_BEST, self.times[fastest], speedup=True)


def contest(
    target: Target, name: str, sides: Mapping[str, Side], work: Settings, rounds: int
) -> Contest:
    """A turn is one step, in which `requests` are each made `repeats` times."""
    work = {"turn": 0, "callers": CALLERS, "repeats": 1, "virtual": "false", **work}
    requests = int(str(work["requests"])) * int(str(work["repeats"]))

    def turn(worker: Worker) -> tuple[float, float]:
        return worker.time() / requests, worker.slow_latency()

    with launch(target, sides, work) as workers:
        for worker in workers.values():
            worker.steps(EFFORT.choose(full=int(str(work["warm_up"])), quick=0))
        samples = interleave(rounds, {side: partial(turn, each) for side, each in workers.items()})
    times, latencies = (
        {side: [sample[part] for sample in found] for side, found in samples.items()}
        for part in (0, 1)
    )
    return Contest(name, times, latencies)


def run(target: Target) -> Iterator[Row]:
    batched = java("Serving.Batched")
    sides = {
        OURS: java("Serving.Batched", virtual="true"),
        ON_PLATFORM_THREADS: batched,
        **BASELINES,
    }
    minilm = {"model": real_models.minilm() / "onnx/model.onnx", "warm_up": 1}

    name = f"all-MiniLM-L6-v2, {CALLERS} callers, queries of 6 to 14 tokens"
    work: Settings = {**minilm, "traffic": "queries", "requests": 6 * CALLERS}
    yield from contest(target, name, sides, work, 7).against_baseline(
        at_least=1.6, headline="64 callers with short queries"
    )

    name = f"all-MiniLM-L6-v2, {CALLERS} callers, sentences of mixed length"
    work = {**minilm, "traffic": "sentences", "requests": 3 * CALLERS}
    unsorted = {UNSORTED: java("Serving.Unsorted", intra_op_threads=CORES)}
    yield from contest(target, name, sides | unsorted, work, 5).against_baseline(
        at_least=1, may_tie=True
    )

    for width, repeats, goal in ((2048, 12, 2.5), (256, 250, 1.5)):
        name = f"an MLP of width {width:,}, {CALLERS} callers, one row a request"
        model = _workers.models() / f"mlp_{width}.onnx"
        work = {"model": model, "traffic": "rows", "width": width, "warm_up": 8}
        work = {**work, "requests": 2 * CALLERS, "repeats": repeats}
        yield from contest(target, name, sides, work, 9).against_baseline(at_least=goal)

    name = f"Silero VAD, {CALLERS} streams"
    work = {"model": real_models.vad(), "traffic": "speech", "warm_up": 8}
    work = {**work, "requests": 8 * CALLERS, "repeats": 8}
    yield from contest(target, name, sides, work, 9).against_baseline(at_least=1.4)

    work = {**minilm, "traffic": "queries", "callers": 1, "requests": 20, "warm_up": 10}
    sides = {OURS: batched, PLAIN: java("Serving.Plain")}
    alone = contest(target, "all-MiniLM-L6-v2, one caller alone", sides, work, 25)
    ours, plain = alone.times[OURS], alone.times[PLAIN]
    yield Row(f"{alone.work}: latency", "ns", ours, PLAIN, plain, at_most=1.05)
    yield alone.latency(PLAIN, PLAIN)


BENCHMARK = Benchmark("many callers on one model, with a batcher and without", run)
