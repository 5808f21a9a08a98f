"""An encoder from host to host, where only a graph can save anything."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _gpu, _weights
from tools.dev.benchmarks._race import Schedule, Times
from tools.dev.targets import Target

SIDES = "FixedShapes.Ortbind", "FixedShapes.OfficialPinned"


def run(target: Target) -> Iterator[Row]:
    tokens, width = EFFORT.choose(full=(128, 768), quick=(16, 128))
    name = EFFORT.choose(full="a float16 encoder of BERT-base's size", quick="a small encoder")
    for batch in EFFORT.choose(full=[1, 32], quick=[2]):
        work = {
            "model": _weights.model("f16_encoder"),
            "inputs": "input_ids,token_type_ids",
            "outputs": "last_hidden_state",
            "input_type": "int64",
            "input_shape": f"{batch},{tokens}",
            "output_shape": f"{batch},{tokens},{width}",
        }
        for way, samples in _gpu.race_official(target, *SIDES, work, Schedule(launches=2)).items():
            yield from Times(f"{name}, {batch} by {tokens} tokens, {way}", samples).no_slower()


BENCHMARK = Benchmark(
    "a float16 encoder, with and without CUDA graphs", run, ("cuda",), rehearsals=_gpu.REHEARSALS
)
