"""A real embedding model, where nearly all the time is ONNX Runtime's."""

from collections.abc import Iterator

from tools.dev import real_models
from tools.dev.benchmarks import Benchmark, Row, _peers
from tools.dev.benchmarks._race import Schedule, Times, race
from tools.dev.targets import Target

TOKENS = 16
SCHEDULES = {
    1: Schedule(launches=3, rounds=15, java_warm_up=10),
    32: Schedule(launches=3, rounds=8, warm_up=2, java_warm_up=0),
}


def run(target: Target) -> Iterator[Row]:
    for batch, schedule in SCHEDULES.items():
        work = {
            "model": real_models.minilm() / "onnx/model.onnx",
            "inputs": "input_ids,attention_mask,token_type_ids",
            "outputs": "last_hidden_state",
            "input_type": "int64",
            "input_shape": f"{batch},{TOKENS}",
            "output_shape": f"{batch},{TOKENS},384",
        }
        samples = race(target, _peers.bound_sides(target, "Text"), work, schedule)
        yield from Times(f"all-MiniLM-L6-v2, {batch} by {TOKENS} tokens", samples).no_slower()


BENCHMARK = Benchmark("all-MiniLM-L6-v2 at batch 1 and 32", run, ("cpu", "cuda"))
