"""Models of float tensors. Unless one says that it needs kernels, it runs on the simulator too."""

import numpy as np
import onnx

from tests.models import FLOAT, INT64, constant, graph, model, node, tensor

# Each row (a, b) becomes (a + 3b, 2a + 4b).
WEIGHTS = constant("w", [[1, 2], [3, 4]], np.float32)
UNIT = constant("unit", np.eye(2), np.float32)
CUSTOM_DOMAIN = "ortbind.test"


def rows(names: str, count: int | str = "n") -> list[onnx.ValueInfoProto]:
    """Float tensors of two columns."""
    return [tensor(name, FLOAT, [count, 2]) for name in names.split()]


@model
def linear() -> onnx.ModelProto:
    """y = xw"""
    return graph([node("MatMul", "x w", "y")], rows("x"), rows("y"), [WEIGHTS])


@model
def linear_fixed() -> onnx.ModelProto:
    """y = xw, for one row."""
    return graph([node("MatMul", "x w", "y")], rows("x", 1), rows("y", 1), [WEIGHTS])


@model
def linear_pair() -> onnx.ModelProto:
    """p = aw and q = bw"""
    nodes = [node("MatMul", "a w", "p"), node("MatMul", "b w", "q")]
    return graph(nodes, rows("a") + rows("b", "m"), rows("p") + rows("q", "m"), [WEIGHTS])


@model
def identity() -> onnx.ModelProto:
    """y = x, of any rank."""
    x, y = (tensor(name, FLOAT, None) for name in "xy")
    return graph([node("Identity", "x", "y")], [x], [y])


@model
def passthrough() -> onnx.ModelProto:
    """Besides y = xw, the input x and the weights w are outputs themselves."""
    return graph([node("MatMul", "x w", "y")], rows("x"), rows("y x") + rows("w", 2), [WEIGHTS])


@model
def reshape() -> onnx.ModelProto:
    """y is x in the given shape, which every device wants on the host. A misfit fails the run."""
    x, y = (tensor(name, FLOAT, None) for name in "xy")
    return graph([node("Reshape", "x shape", "y")], [x, tensor("shape", INT64, ["rank"])], [y])


@model
def measure() -> onnx.ModelProto:
    """y = xw, and the shape of x, which every device leaves on the host."""
    nodes = [node("MatMul", "x w", "y"), node("Shape", "x", "shape")]
    return graph(nodes, rows("x"), [*rows("y"), tensor("shape", INT64, [2])], [WEIGHTS])


@model
def running_total() -> onnx.ModelProto:
    """y = xw, and next_total = total + step for two rows, to be bound as state."""
    nodes = [node("MatMul", "x w", "y"), node("Gemm", "step unit total", "next_total")]
    inputs = rows("x") + rows("step total", 2)
    return graph(nodes, inputs, rows("y") + rows("next_total", 2), [WEIGHTS, UNIT])


@model
def gated() -> onnx.ModelProto:
    """y = xw, by way of the custom operator in tests/core/libraries that tests can block."""
    nodes = [
        node("MatMul", "x unit", "before"),
        node("Gate", "before", "after", domain=CUSTOM_DOMAIN),
        node("MatMul", "after w", "y"),
    ]
    return graph(nodes, rows("x"), rows("y"), [WEIGHTS, UNIT], {CUSTOM_DOMAIN: 1})


@model
def gated_total() -> onnx.ModelProto:
    """next_total = total + step, and only then y = next_total w by way of the gate."""
    nodes = [
        node("Gemm", "step unit total", "next_total"),
        node("Gate", "next_total", "after", domain=CUSTOM_DOMAIN),
        node("MatMul", "after w", "y"),
    ]
    inputs, outputs = rows("step total", 2), rows("y next_total", 2)
    return graph(nodes, inputs, outputs, [WEIGHTS, UNIT], {CUSTOM_DOMAIN: 1})


def _turn_and_add(last_node: onnx.NodeProto, **domains: int) -> onnx.ModelProto:
    nodes = [node("Gemm", "a turn b", "sum"), last_node, node("Reshape", "after shape", "y")]
    inputs = [*rows("a b", 2), tensor("shape", INT64, [2])]
    turn = constant("turn", [[0, 1], [-1, 0]], np.float32)
    return graph(nodes, inputs, [tensor("y", FLOAT, ["n", "m"])], [turn], domains)


@model
def turn_and_add() -> onnx.ModelProto:
    """Each row (p, q) of a becomes (-q, p), plus b. Any shape but [2, 2] fails the run."""
    return _turn_and_add(node("Identity", "sum", "after"))


@model
def gated_turn_and_add() -> onnx.ModelProto:
    """The same by way of the gate."""
    return _turn_and_add(node("Gate", "sum", "after", domain=CUSTOM_DOMAIN), **{CUSTOM_DOMAIN: 1})


@model
def negate() -> onnx.ModelProto:
    """y = -x. Needs kernels."""
    x, y = (tensor(name, FLOAT, ["n"]) for name in "xy")
    return graph([node("Neg", "x", "y")], [x], [y])


@model
def sum_and_difference() -> onnx.ModelProto:
    """sum = a + b and difference = a - b. Needs kernels."""
    a, b, *outputs = (tensor(name, FLOAT, ["n"]) for name in ("a", "b", "sum", "difference"))
    return graph([node("Add", "a b", "sum"), node("Sub", "a b", "difference")], [a, b], outputs)


@model
def slow() -> onnx.ModelProto:
    """y = x + steps, by adding 1 so many times. It can be cancelled at each step. Needs kernels."""
    x, y, before, after = (tensor(name, FLOAT, ["n"]) for name in ("x", "y", "before", "after"))
    go, again = (tensor(name, onnx.TensorProto.BOOL, []) for name in ("go", "again"))
    body = onnx.helper.make_graph(
        [node("Identity", "go", "again"), node("Add", "before one", "after")],
        "step",
        [tensor("index", INT64, []), go, before],
        [again, after],
        [constant("one", 1, np.float32)],
    )
    loop = node("Loop", ["steps", "", "x"], "y", body=body)
    return graph([loop], [x, tensor("steps", INT64, [])], [y])


@model
def positives() -> onnx.ModelProto:
    """y is the positive elements of x, but the model wrongly gives it x's size. Needs kernels."""
    x, y = (tensor(name, FLOAT, ["n"]) for name in "xy")
    nodes = [node("Greater", "x zero", "keep"), node("Compress", "x keep", "y")]
    return graph(nodes, [x], [y], [constant("zero", 0, np.float32)])
