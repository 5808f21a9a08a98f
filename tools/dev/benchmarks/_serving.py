"""Many callers on one model: a batcher against one run for each request, on the same cores."""

import math
import os
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tools.dev import real_models
from tools.dev.benchmarks import EFFORT, Row, interleave
from tools.dev.benchmarks._peers import LIMIT, OF_THE_LIMIT, OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, TOLERANCE, launch
from tools.dev.benchmarks._workers import Settings, Side, Worker, java, native
from tools.dev.targets import Target

CALLERS = 64
CORES = os.cpu_count() or 1
UNSORTED = "the official binding in unsorted batches of 32"
ON_PLATFORM_THREADS = "ortbind on platform threads"
# The fastest of these is the baseline. On virtual threads, as many run at once as there are cores.
BASELINES = {
    "narrow": java("Serving.Official"),
    "narrow, on virtual threads": java("Serving.Official", virtual="true"),
    "wide": java("Serving.Official", intra_op_threads=CORES),
}

BATCHED = java("Serving.Batched")
SIDES = {OURS: java("Serving.Batched", virtual="true"), ON_PLATFORM_THREADS: BATCHED, **BASELINES}


def limits(*batch_tokens: int) -> dict[str, Side]:
    """Ways to run prepared batches, of which the fastest is the limit. Text tries several sizes."""
    narrow = {
        f"{LIMIT}, {tokens} tokens": native("limit/batches", lanes=CORES, batch_tokens=tokens)
        for tokens in batch_tokens or [0]
    }
    largest = max(batch_tokens, default=0)
    wide = native("limit/batches", lanes=1, intra_op_threads=CORES, batch_tokens=largest)
    return {**narrow, f"{LIMIT}, wide": wide}


def texts(lengths: Sequence[int]) -> Settings:
    """Work for all-MiniLM-L6-v2: a request of each length."""
    return {
        "model": real_models.minilm() / "onnx/model.onnx",
        "traffic": "text",
        "inputs": "input_ids,attention_mask,token_type_ids",
        "width": 384,
        "lengths": ",".join(map(str, lengths)),
        "requests": len(lengths),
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
        fastest = self._fastest(BASELINES)
        yield self.speedup(OFFICIAL_BEST, fastest, **goal)
        limit = self._fastest(name for name in self.times if name.startswith(LIMIT))
        yield self.speedup(LIMIT, limit, at_least=OF_THE_LIMIT)
        if UNSORTED in self.times:
            yield self.speedup(UNSORTED, UNSORTED, at_least=3)
        yield self.latency(OFFICIAL_BEST, fastest)
        # A platform thread sleeps in the kernel for each request, which small models notice.
        work = f"{self.work}: time for each request, with ortbind's callers on platform threads"
        ours = self.times[ON_PLATFORM_THREADS]
        yield Row(work, "ns", ours, OFFICIAL_BEST, self.times[fastest], speedup=True)

    def _fastest(self, sides: Iterable[str]) -> str:
        return min(sides, key=lambda name: statistics.median(self.times[name]))


def contest(
    target: Target,
    name: str,
    sides: Mapping[str, Side],
    work: Settings,
    rounds: int,
    tolerance: float | None = TOLERANCE,
) -> Contest:
    """A turn is one step, in which `requests` are each made `repeats` times."""
    work = {"turn": 0, "callers": CALLERS, "repeats": 1, "virtual": "false", **work}
    requests = int(str(work["requests"])) * int(str(work["repeats"]))

    def turn(worker: Worker) -> tuple[float, float]:
        has_callers = worker.side.language == "java"
        return worker.time() / requests, worker.slow_latency() if has_callers else math.nan

    with launch(target, sides, work, tolerance=tolerance) as workers:
        for worker in workers.values():
            worker.steps(EFFORT.choose(full=int(str(work["warm_up"])), quick=0))
        samples = interleave(rounds, {side: partial(turn, each) for side, each in workers.items()})
    times, latencies = (
        {side: [sample[part] for sample in found] for side, found in samples.items()}
        for part in (0, 1)
    )
    return Contest(name, times, latencies)
