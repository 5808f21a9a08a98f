"""The Python sides of the comparisons: onnxruntime's IOBinding, and numpy for conversions.

tools/dev/benchmarks/_workers.py describes the arguments and the commands.
"""

import itertools
import math
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Settings = Mapping[str, str]
Array = NDArray[Any]


class Side(Protocol):
    def step(self) -> None: ...
    def result(self) -> Array: ...


def floats(count: int, index: int = 0) -> Array:
    return ((7 * np.arange(count) + index) % 251 / 4 - 31).astype(np.float32)


def integers(count: int, index: int) -> Array:
    return 1000 + 7 * np.arange(count) % 5000 if index == 0 else np.ones(count, np.int64)


def open_session(settings: Settings) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(settings["model"], options, ["CPUExecutionProvider"])


class Bound:
    def __init__(self, settings: Settings) -> None:
        self.session = open_session(settings)
        self.binding = self.session.io_binding()
        self.options = onnxruntime.RunOptions()
        fill = integers if settings["input_type"] == "int64" else floats
        shape, output_shape = (
            [int(extent) for extent in settings[key].split(",")]
            for key in ("input_shape", "output_shape")
        )
        wrap = onnxruntime.OrtValue.ortvalue_from_numpy
        self.inputs: list[Array] = []
        self.outputs: list[Array] = []
        for index, name in enumerate(settings["inputs"].split(",")):
            self.inputs.append(fill(math.prod(shape), index).reshape(shape))
            self.binding.bind_ortvalue_input(name, wrap(self.inputs[-1]))
        for name in settings["outputs"].split(","):
            self.outputs.append(np.zeros(output_shape, np.float32))
            self.binding.bind_ortvalue_output(name, wrap(self.outputs[-1]))

    def step(self) -> None:
        self.session.run_with_iobinding(self.binding, self.options)

    def result(self) -> Array:
        return np.stack(self.outputs)


class Request:
    def __init__(self, settings: Settings) -> None:
        self.session = open_session(settings)
        self.binding = self.session.io_binding()
        self.options = onnxruntime.RunOptions()
        self.requests = [floats(length + 1) for length in range(int(settings["longest"]))]
        self.waiting = itertools.cycle(self.requests)

    def serve(self, request: Array) -> Any:
        self.binding.bind_cpu_input("x", request)
        self.binding.bind_output("y")
        self.session.run_with_iobinding(self.binding, self.options)
        return self.binding.copy_outputs_to_cpu()[0]

    def step(self) -> None:
        self.serve(next(self.waiting))

    def result(self) -> Array:
        return np.concatenate([self.serve(request) for request in self.requests])


class Converting:
    def __init__(self, settings: Settings) -> None:
        narrowing = settings["to"] == "float16"
        self.source = floats(int(settings["count"])).astype("float32" if narrowing else "float16")
        self.target = np.zeros(self.source.shape, settings["to"])

    def step(self) -> None:
        np.copyto(self.target, self.source)

    def result(self) -> Array:
        return self.target


class Decoding:
    """Binds each run's cache outputs as the next run's inputs, so the cache is never copied."""

    def __init__(self, settings: Settings) -> None:
        self.session = open_session(settings)
        self.binding = self.session.io_binding()
        self.batch, self.stride = int(settings["batch"]), int(settings["stride"])
        self.positions = itertools.cycle(range(int(settings["tokens"])))
        self.pasts = [port.name for port in self.session.get_inputs() if "past" in port.name]
        self.outputs = [port.name for port in self.session.get_outputs()]
        shape = (self.batch, int(settings["heads"]), 0, int(settings["head"]))
        self.empty = np.zeros(shape, np.float32)
        self.logits: Array = self.empty

    def decode(self, position: int) -> None:
        inputs = {
            "input_ids": (7 * position + np.arange(self.batch)[:, None]) % 32,
            "position_ids": np.full((self.batch, 1), position),
            "attention_mask": np.ones((self.batch, position + 1), np.int64),
        }
        if position == 0:
            inputs |= dict.fromkeys(self.pasts, self.empty)
        for name, values in inputs.items():
            self.binding.bind_cpu_input(name, values)
        for name in self.outputs:
            self.binding.bind_output(name)
        self.session.run_with_iobinding(self.binding)
        logits, *presents = self.binding.get_outputs()
        self.logits = logits.numpy().copy()
        for name, present in zip(self.pasts, presents, strict=True):
            self.binding.bind_ortvalue_input(name, present)

    def step(self) -> None:
        for position in itertools.islice(self.positions, self.stride):
            self.decode(position)

    def result(self) -> Array:
        return self.logits


SIDES: dict[str, Callable[[Settings], Side]] = {
    "bound": Bound,
    "request": Request,
    "converting": Converting,
    "decoding": Decoding,
}


def time_turn(step: Callable[[], None], milliseconds: int) -> float:
    """Nanoseconds a step. The clock is read only between batches, which double in size."""
    steps = 0
    start = time.perf_counter_ns()
    while True:
        for _ in range(steps + 1):
            step()
        steps += steps + 1
        elapsed = time.perf_counter_ns() - start
        if elapsed >= milliseconds * 1e6:
            return elapsed / steps


def main(sides: Mapping[str, Callable[[Settings], Side]]) -> None:
    settings = dict(argument.split("=", 1) for argument in sys.argv[2:])
    side = sides[sys.argv[1]](settings)
    print("= 0", flush=True)
    for command in map(str.strip, sys.stdin):
        if command == "time":
            print("=", time_turn(side.step, int(settings["turn"])), flush=True)
        elif command == "result":
            values = side.result().astype(np.float32)
            values.tofile(settings["result"])
            print("=", values.size, flush=True)
        else:
            sys.exit(f"unknown command {command}")


if __name__ == "__main__":
    main(SIDES)
