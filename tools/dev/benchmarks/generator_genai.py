"""The generator against onnxruntime-genai, on the ONNX Runtime that comes with that."""

from collections.abc import Iterator
from dataclasses import replace

from tools.dev import onnxruntime, real_models
from tools.dev.benchmarks import Benchmark, Row, _generation
from tools.dev.benchmarks._race import OURS
from tools.dev.targets import Target

GENAI = "onnxruntime-genai"
IN_TURN = f"{GENAI}, one request at a time"
STATIC = f"{GENAI}, in static batches of 16"


def run(target: Target) -> Iterator[Row]:
    target = replace(target, onnxruntime=onnxruntime.wheel_library("genai"))
    model = real_models.decoder_in_place() / "model.onnx"
    sides = {
        OURS: _generation.ours(),
        IN_TURN: _generation.python_side("genai", batch=1, requests=_generation.KINDS),
        STATIC: _generation.python_side("genai", batch=16, requests=16),
    }
    rates = _generation.throughput(target, model, sides)
    yield _generation.gain(_generation.LOAD, rates, IN_TURN, at_least=4)
    yield _generation.gain(_generation.LOAD, rates, STATIC, at_least=1.3, **_generation.HEADLINE)
    yield from _generation.alone(target, model, "one request", GENAI, sides[IN_TURN])


BENCHMARK = Benchmark("generating text, against onnxruntime-genai", run)
