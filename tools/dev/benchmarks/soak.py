"""Whether a process that stays up grows."""

from collections.abc import Iterator

from tools.dev import models, real_models
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _generation, _workers
from tools.dev.benchmarks._race import OURS, launch
from tools.dev.benchmarks._workers import Side, Worker
from tools.dev.targets import Target

# A large heap would hide growth in the total that it is a share of.
HEAP = "32m"


def run(target: Target) -> Iterator[Row]:
    runs = EFFORT.choose(full=1_000_000, quick=1000)
    label = f"growth of resident memory over {runs:,} runs of changing shapes"
    yield Row(label, "%", [_growth_in_runs(target, runs)], at_most=1)

    loads = EFFORT.choose(full=100, quick=2)
    growths = [_growth_in_loads(target, loads) for _ in range(EFFORT.choose(full=5, quick=1))]
    yield Row(f"the same over {loads} loads and runs of MiniLM", "%", growths, at_most=1)

    requests = EFFORT.choose(full=10_000, quick=100)
    growth = _growth_in_requests(target, requests)
    yield Row(f"the same over {requests:,} requests to a generator", "%", [growth], at_most=1)


def _growth_in_runs(target: Target, runs: int) -> float:
    work = {"model": _workers.models() / "one_node.onnx", "longest": 1024}
    with launch(target, {OURS: Side("java", "Requests.Ortbind", heap=HEAP)}, work) as workers:
        before = _resident_after(workers[OURS], runs)
        return 100 * (_resident_after(workers[OURS], runs) / before - 1)


def _growth_in_loads(target: Target, loads: int) -> float:
    """What malloc keeps varies by a tenth from load to load, so this compares the least of many."""
    work = {"model": real_models.minilm() / "onnx/model.onnx"}
    window = loads // 2
    with launch(target, {OURS: Side("java", "Reloading", heap=HEAP)}, work) as workers:
        # The JVM compiles each downcall only after it has been called over a hundred times.
        workers[OURS].steps(loads + window)
        readings = [_resident_after(workers[OURS], 1) for _ in range(window + loads)]
        return 100 * (min(readings[loads:]) / min(readings[:window]) - 1)


def _growth_in_requests(target: Target, requests: int) -> float:
    """A tiny decoder for 16 callers, whose kept prefixes are replaced all the time."""
    load = _generation.requests_of(models.build() / "decoder_gqa.onnx", (3, 9, 20), (12, 4, 7))
    work = {**load, "vocabulary": 32, "requests": 100}
    with launch(target, {OURS: Side("java", "Generating.Ortbind", heap=HEAP)}, work) as workers:
        before = _resident_after(workers[OURS], 3 * requests // 100)
        return 100 * (_resident_after(workers[OURS], requests // 100) / before - 1)


def _resident_after(worker: Worker, steps: int) -> int:
    worker.steps(steps)
    return worker.resident_bytes()


BENCHMARK = Benchmark("resident memory over a million runs, 100 loads and 10,000 requests", run)
