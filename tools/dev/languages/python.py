"""`python`, with numpy, onnx and onnxruntime."""

from tools.dev import process
from tools.dev.fetch import pip
from tools.dev.process import Environment


def extend(env: Environment) -> None:
    process.prepend(env, "PATH", pip.environment("python"))
