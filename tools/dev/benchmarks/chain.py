"""One model's output as another's input."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _gpu, _peers, _workers
from tools.dev.benchmarks._peers import OFFICIAL_BEST, THROUGH_HOST
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import Settings, java
from tools.dev.targets import Target

WORK = "two models with a 32 MB tensor between them"


def work(first: str, second: str) -> Settings:
    models = _workers.models()
    return {"first": models / f"{first}.onnx", "second": models / f"{second}.onnx", "rows": 8192}


def run(target: Target) -> Iterator[Row]:
    sides = {
        OURS: java("Chain.Ortbind", between=target.device),
        THROUGH_HOST: java("Chain.Ortbind", between="cpu"),
    }
    # The official jars have no WebGPU provider.
    if target.name != "webgpu":
        sides[OFFICIAL_BEST] = java("Chain.Official")
    schedule = Schedule(launches=2, rounds=10, java_warm_up=0)
    # Element-wise models: a software driver's matrix products would hide every copy. The
    # simulator, though, computes nothing but those.
    models = ("widening", "narrowing") if target.name == "cuda-sim" else ("spreading", "sampling")
    times = Times(WORK, race(target, sides, work(*models), schedule))
    headline = f"two chained models on {_peers.place(target)}"
    yield times.speedup(THROUGH_HOST, at_least=2, headline=headline)
    yield from times.speedups(OFFICIAL_BEST)


BENCHMARK = Benchmark(
    "two chained models, against going through the host",
    run,
    ("webgpu", "cuda"),
    rehearsals=_gpu.REHEARSALS,
)
