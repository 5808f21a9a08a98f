"""Mean pooling as a reduction, against the official binding with a loop in Java."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _peers
from tools.dev.benchmarks._peers import OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, Schedule, Times, launch, race
from tools.dev.benchmarks._workers import Settings, java
from tools.dev.targets import Target

WIDTH = 384
SIDES = {OURS: java("Pooling.Ortbind"), OFFICIAL_BEST: java("Pooling.Official")}
SCHEDULE = Schedule(launches=3, rounds=10, warm_up=2, java_warm_up=3)


def run(target: Target) -> Iterator[Row]:
    model = real_models.minilm() / "onnx/model.onnx"
    # Small, because the simulator does multiply the matrices, and slowly.
    rows, tokens = EFFORT.choose(full=(4, 32), quick=(2, 4))
    work = {"model": model, "rows": rows, "tokens": tokens, "width": WIDTH}
    label = f"mean pooling of MiniLM, {rows} by {tokens} tokens"
    if target.name == "cuda-sim":
        yield from _downloads(target, work, f"what reaches the host in {label}", rows * WIDTH * 4)
    else:
        yield Times(label, race(target, SIDES, work, SCHEDULE)).speedup(OFFICIAL_BEST)


def _downloads(simulator: Target, work: Settings, label: str, pooled: int) -> Iterator[Row]:
    # The simulator cannot run MiniLM's kernels. The other targets show that the sides agree.
    with launch(_peers.without_kernels(simulator), SIDES, work, tolerance=None) as workers:
        for worker in workers.values():
            worker.steps(1)
        ours, theirs = (worker.count("downloaded_bytes", 1) for worker in workers.values())
    yield Row(label, "bytes", [ours], "the pooled vectors", [pooled], at_most=1)
    yield Row(label, "bytes", [ours], OFFICIAL_BEST, [theirs])


BENCHMARK = Benchmark(
    "mean pooling: only the pooled vectors reach the host", run, ("cpu", "cuda-sim", "cuda")
)
