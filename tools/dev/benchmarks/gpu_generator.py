"""A generator on a GPU, against a loop that serves one request at a time."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _generation, _gpu, _weights
from tools.dev.benchmarks._generation import IN_TURN, KINDS
from tools.dev.benchmarks._race import OURS
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    name = EFFORT.choose(full="a float16 decoder of SmolLM2-135M's size", quick="a small decoder")
    sizes = {"vocabulary": EFFORT.choose(full=49152, quick=64), "max_tokens": 256}
    sides = {
        OURS: java("Generating.Ortbind", **sizes),
        IN_TURN: java("Generating.Official", in_place="false", requests=KINDS, **sizes),
    }
    # With random weights the two largest logits are often closer than a GPU's float16 kernels are
    # to each other. gpu-decoder compares the logits of this model there.
    tolerance = 0 if target.name == "cpu" else None
    target, _ = _gpu.comparable(target)
    rates = _generation.throughput(target, _weights.model("f16_decoder"), sides, tolerance)
    yield _generation.gain(f"{name} for 16 callers", rates, IN_TURN)


BENCHMARK = Benchmark(
    "a float16 decoder, with a generator and without", run, ("cuda",), rehearsals=_gpu.REHEARSALS
)
