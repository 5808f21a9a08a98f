"""ONNX Runtime's CPU provider, from the official jar."""

from tools.dev import onnxruntime
from tools.dev.targets import Target


def prepare() -> Target:
    return Target("cpu", "cpu", "the CPU provider", onnxruntime.library())
