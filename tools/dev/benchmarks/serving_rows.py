"""A batcher on MLPs: one whose weights outgrow the cache, and one that takes microseconds."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _workers
from tools.dev.benchmarks._serving import CALLERS, SIDES, contest, limits
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    for width, repeats, goal in ((2048, 8, 2.5), (256, 250, 1.5)):
        name = f"an MLP of width {width:,}, {CALLERS} callers, one row a request"
        work = {
            "model": _workers.models() / f"mlp_{width}.onnx",
            "traffic": "rows",
            "width": width,
            "requests": 2 * CALLERS,
            "repeats": repeats,
            "warm_up": 6,
        }
        found = contest(target, name, SIDES | limits(), work, rounds=7)
        yield from found.against_baseline(at_least=goal)


BENCHMARK = Benchmark("MLPs, one row a request, with a batcher and without", run)
