"""A cache that stays on the GPU, against one that passes through the host at every token."""

from collections.abc import Iterator

from tools.dev.benchmarks import EFFORT, Benchmark, Row, _gpu, _peers, _weights
from tools.dev.benchmarks._peers import OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, Schedule
from tools.dev.targets import Target

GOAL = 3


def run(target: Target) -> Iterator[Row]:
    # The two turns of a quick run fill the cache, and then most of it again.
    tokens, stride = EFFORT.choose(full=(512, 32), quick=(8, 7))
    turns = tokens // stride
    schedule = Schedule(launches=1, rounds=5, turns=turns, warm_up=turns, java_warm_up=0)
    model = _weights.model("f16_decoder")
    name = EFFORT.choose(full="a float16 decoder of SmolLM2-135M's size", quick="a small decoder")
    for batch in EFFORT.choose(full=[1, 8], quick=[2]):
        work = _peers.decoding(model, heads=3, batch=batch, tokens=tokens, stride=stride)
        races = _gpu.race_official(target, "Decoding.Ortbind", "Decoding.Official", work, schedule)
        for way, samples in races.items():
            ours, theirs = (
                [1e9 * batch * tokens / time for time in samples[side]]
                for side in (OURS, OFFICIAL_BEST)
            )
            label = f"{name}, {tokens} tokens in a batch of {batch}, {way}"
            goal = GOAL if target.name == "cuda" and way == _gpu.WITH_GRAPHS else None
            yield Row(label, "tokens/s", ours, OFFICIAL_BEST, theirs, at_least=goal)


BENCHMARK = Benchmark(
    "a float16 decode, with and without CUDA graphs", run, ("cuda",), rehearsals=_gpu.REHEARSALS
)
