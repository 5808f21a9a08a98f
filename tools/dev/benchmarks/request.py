"""What a server does: an array of a new length in, one run with no binding, an array out."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _peers, _workers
from tools.dev.benchmarks._peers import CPP, FLOOR, JYUZAWA, OFFICIAL_ARRAYS, OFFICIAL_BEST, PYTHON
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import java, native, python
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    sides = {
        OURS: java("Requests.Ortbind"),
        FLOOR: native("floor/request"),
        CPP: native("ortbind/request"),
        OFFICIAL_ARRAYS: java("Requests.OfficialArrays"),
        OFFICIAL_BEST: java("Requests.OfficialPinned"),
        **_peers.jyuzawa("Request"),
        PYTHON: python("request"),
    }
    work = {"model": _workers.models() / "one_node.onnx", "longest": 64}
    samples = race(target, sides, work, Schedule())
    times = Times("a request of 1 to 64 floats, float[] in and out", samples)
    yield times.cost(FLOOR, at_most=1.3)
    yield times.cost(CPP)
    headline = "a request with a new shape"
    yield times.speedup(OFFICIAL_ARRAYS, at_least=2, headline=headline)
    # No goal: that side is told the shape of the output.
    yield times.speedup(OFFICIAL_BEST, headline=headline)
    yield from times.speedups(JYUZAWA, at_least=1)
    yield times.speedup(PYTHON)


BENCHMARK = Benchmark("a request with a new shape each time, float[] in and out", run)
