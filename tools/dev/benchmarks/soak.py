"""Whether a process that stays up grows."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _workers
from tools.dev.benchmarks._race import OURS, launch
from tools.dev.benchmarks._workers import Settings, Side
from tools.dev.targets import Target

# A large heap would hide growth in the total that it is a share of.
HEAP = "32m"


def run(target: Target) -> Iterator[Row]:
    runs = EFFORT.choose(full=1_000_000, quick=1000)
    work = {"model": _workers.models() / "one_node.onnx", "longest": 1024}
    growth = _growth(target, "Requests.Ortbind", work, warm_up=runs, steps=runs)
    label = f"growth of resident memory over {runs:,} runs of changing shapes"
    yield Row(label, "%", [growth], at_most=1)

    loads = EFFORT.choose(full=100, quick=2)
    work = {"model": real_models.minilm() / "onnx/model.onnx"}
    growth = _growth(target, "Reloading", work, warm_up=loads // 2, steps=loads)
    yield Row(f"the same over {loads} loads and runs of MiniLM", "%", [growth], at_most=1)


def _growth(target: Target, name: str, work: Settings, *, warm_up: int, steps: int) -> float:
    with launch(target, {OURS: Side("java", name, heap=HEAP)}, work) as workers:
        worker = workers[OURS]
        worker.steps(warm_up)
        before = worker.resident_bytes()
        worker.steps(steps)
        return 100 * (worker.resident_bytes() / before - 1)


BENCHMARK = Benchmark("resident memory over a million runs and 100 loads", run)
