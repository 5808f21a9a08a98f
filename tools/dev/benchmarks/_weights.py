"""Random weights for the models of tests/models/_gpu_benchmarks.py, made with Python alone."""

import random
from pathlib import Path

from tools.dev import freshness
from tools.dev.benchmarks import EFFORT, _workers

CHUNK = 1 << 22
# The high byte of a float16 has its sign and exponent. These keep the sign and give a magnitude
# from 1/128 to 1/16, about that of a trained transformer's weights.
HIGH_BYTES = bytes(sign | (0x20 + rest % 12) for sign in (0, 0x80) for rest in range(128))


def model(name: str) -> Path:
    """That model, or its small version in a quick run, with its weights beside it."""
    graph = _workers.models() / EFFORT.choose(full=f"{name}.onnx", quick=f"{name}_small.onnx")
    size = graph.with_suffix(".bytes")
    freshness.refresh(
        graph.with_suffix(".filled"),
        [size, Path(__file__)],
        lambda: write(graph.with_suffix(".weights"), int(size.read_text())),
    )
    return graph


def write(file: Path, size: int) -> None:
    """The same `size` bytes of float16 numbers each time."""
    generator = random.Random(0)
    with file.open("wb") as stream:
        for start in range(0, size, CHUNK):
            numbers = bytearray(generator.randbytes(min(CHUNK, size - start)))
            numbers[1::2] = numbers[1::2].translate(HIGH_BYTES)
            stream.write(numbers)
