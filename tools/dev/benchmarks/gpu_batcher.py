"""A batcher on a GPU, against one run for each request."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _gpu, _weights
from tools.dev.benchmarks._peers import OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS
from tools.dev.benchmarks._serving import BATCHED, CALLERS, contest
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    tokens, width = EFFORT.choose(full=(128, 768), quick=(16, 128))
    name = EFFORT.choose(full="a float16 encoder of BERT-base's size", quick="a small encoder")
    work = {
        "model": _weights.model("f16_encoder"),
        "traffic": "text",
        "inputs": "input_ids,token_type_ids",
        "width": width,
        "lengths": ",".join([str(tokens)] * CALLERS),
        "requests": CALLERS,
        "repeats": EFFORT.choose(full=8, quick=1),
        "warm_up": 5,
    }
    sides = {OURS: BATCHED, OFFICIAL_BEST: java("Serving.Official")}
    target, tolerance = _gpu.comparable(target)
    label = f"{name}, {CALLERS} callers with {tokens} tokens"
    found = contest(target, label, sides, work, rounds=7, tolerance=tolerance)
    yield found.speedup(OFFICIAL_BEST, OFFICIAL_BEST)
    yield found.latency(OFFICIAL_BEST, OFFICIAL_BEST)


BENCHMARK = Benchmark(
    "a float16 encoder, with a batcher and without", run, ("cuda",), rehearsals=_gpu.REHEARSALS
)
