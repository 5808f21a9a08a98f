"""Models with more inputs and outputs than a binding's fast paths are made for."""

import onnx

from tests.models import graph, model, node
from tests.models.basic import WEIGHTS, rows


@model
def many_ports() -> onnx.ModelProto:
    """y0 = x0 w, and so on up to y5."""
    nodes = [node("MatMul", f"x{index} w", f"y{index}") for index in range(6)]
    inputs, outputs = (rows(" ".join(f"{name}{index}" for index in range(6))) for name in "xy")
    return graph(nodes, inputs, outputs, [WEIGHTS])
