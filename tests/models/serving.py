"""Models for the batcher. Those with the gate can be held up while requests gather behind them."""

import numpy as np
import onnx

from tests.models import FLOAT, INT64, constant, graph, model, node, tensor
from tests.models.basic import CUSTOM_DOMAIN, UNIT, WEIGHTS, rows

DOMAINS = {CUSTOM_DOMAIN: 1}
TOKENS = ["batch", "tokens"]


def gate(source: str, target: str) -> onnx.NodeProto:
    return node("Gate", source, target, domain=CUSTOM_DOMAIN)


def _gated_linear(shape: list[int | str | None]) -> onnx.ModelProto:
    nodes = [gate("x", "after"), node("MatMul", "after w", "y")]
    x, y = (tensor(name, FLOAT, shape) for name in "xy")
    return graph(nodes, [x], [y], [WEIGHTS], DOMAINS)


@model
def gated_tokens() -> onnx.ModelProto:
    """y = xw, for rows of any number of tokens."""
    return _gated_linear([*TOKENS, 2])


@model
def gated_tokens_first() -> onnx.ModelProto:
    """The same with the tokens before the rows."""
    return _gated_linear(["tokens", "batch", 2])


@model
def gated_unnamed() -> onnx.ModelProto:
    """The same with no names for its dimensions."""
    return _gated_linear([None, None, 2])


@model
def linear_tokens() -> onnx.ModelProto:
    """Like gated_tokens, without the gate."""
    x, y = (tensor(name, FLOAT, [*TOKENS, 2]) for name in "xy")
    return graph([node("MatMul", "x w", "y")], [x], [y], [WEIGHTS])


@model
def gated_product() -> onnx.ModelProto:
    """y = xw, where w is an input too."""
    nodes = [gate("x", "after"), node("MatMul", "after w", "y")]
    return graph(nodes, rows("x") + rows("w", 2), rows("y"), [], DOMAINS)


@model
def gated_stream() -> onnx.ModelProto:
    """next_total = total + x, and y = next_total w, for any number of rows."""
    nodes = [
        node("Gemm", "x unit total", "next_total"),
        gate("next_total", "after"),
        node("MatMul", "after w", "y"),
    ]
    return graph(nodes, rows("x total"), rows("y next_total"), [WEIGHTS, UNIT], DOMAINS)


@model
def linear_stream() -> onnx.ModelProto:
    """The same without the gate."""
    nodes = [node("Gemm", "x unit total", "next_total"), node("MatMul", "next_total w", "y")]
    return graph(nodes, rows("x total"), rows("y next_total"), [WEIGHTS, UNIT])


@model
def gated_embedding() -> onnx.ModelProto:
    """hidden is (i, 10i) for an id i below 8. total sums it where the mask is 1. Needs kernels."""
    nodes = [
        node("Gather", "table ids", "found"),
        gate("found", "hidden"),
        node("Unsqueeze", "mask last", "column"),
        node("Mul", "found column", "masked"),
        node("ReduceSum", "masked along", "total", keepdims=0),
    ]
    inputs = [tensor("ids", INT64, TOKENS), tensor("mask", FLOAT, TOKENS)]
    outputs = [tensor("hidden", FLOAT, [*TOKENS, 2]), tensor("total", FLOAT, ["batch", 2])]
    table = constant("table", np.outer(np.arange(8), [1, 10]), np.float32)
    axes = [constant("last", [2], np.int64), constant("along", [1], np.int64)]
    return graph(nodes, inputs, outputs, [table, *axes], DOMAINS)


@model
def gated_mean() -> onnx.ModelProto:
    """y is the mean of each row of x, padding and all. Needs kernels."""
    nodes = [gate("x", "after"), node("ReduceMean", "after along", "y", keepdims=0)]
    ports = [tensor("x", FLOAT, [*TOKENS, 2])], [tensor("y", FLOAT, ["batch", 2])]
    return graph(nodes, *ports, [constant("along", [1], np.int64)], DOMAINS)


def _centred(first: onnx.NodeProto) -> onnx.ModelProto:
    nodes = [first, node("ReduceMean", "after along", "mean"), node("Sub", "x mean", "y")]
    return graph(nodes, rows("x"), rows("y"), [constant("along", [0], np.int64)], DOMAINS)


@model
def centred() -> onnx.ModelProto:
    """y is x less the mean of all its rows. Needs kernels."""
    return _centred(node("Identity", "x", "after"))


@model
def gated_centred() -> onnx.ModelProto:
    """The same, but no axis can be followed through the gate, so only a run shows the mean."""
    return _centred(gate("x", "after"))


@model
def requantized() -> onnx.ModelProto:
    """y is x rounded to 256 steps over the range of all its rows. Needs kernels."""
    nodes = [
        node("DynamicQuantizeLinear", "x", "steps scale zero"),
        node("DequantizeLinear", "steps scale zero", "y"),
    ]
    return graph(nodes, rows("x"), rows("y"))


@model
def detections() -> onnx.ModelProto:
    """y is the positive elements of all rows, as a detector lists its boxes. Needs kernels."""
    nodes = [
        node("Reshape", "x flat", "all"),
        node("Greater", "all zero", "keep"),
        node("Compress", "all keep", "y", axis=0),
    ]
    weights = [constant("flat", [-1], np.int64), constant("zero", 0, np.float32)]
    return graph(nodes, rows("x"), [tensor("y", FLOAT, ["found"])], weights)


@model
def clamped() -> onnx.ModelProto:
    """y is x less its largest element, which is found after a Reshape. Needs kernels."""
    nodes = [
        node("Reshape", "x flat", "all"),
        node("ReduceMax", "all", "top", keepdims=0),
        node("Sub", "x top", "y"),
    ]
    return graph(nodes, rows("x"), rows("y"), [constant("flat", [-1], np.int64)])


@model
def picked() -> onnx.ModelProto:
    """y is the rows of x that ids names. Needs kernels."""
    inputs = [*rows("x"), tensor("ids", INT64, ["n"])]
    return graph([node("Gather", "x ids", "y")], inputs, rows("y"))


@model
def max_pooled() -> onnx.ModelProto:
    """y is the largest token of each row of x, padding and all. Needs kernels."""
    ports = [tensor("x", FLOAT, [*TOKENS, 2])], [tensor("y", FLOAT, ["batch", 2])]
    along = constant("along", [1], np.int64)
    return graph([node("ReduceMax", "x along", "y", keepdims=0)], *ports, [along])


@model
def gated_switch() -> onnx.ModelProto:
    """rest is x less `share` times the mean of its rows, and top its argmax. Needs kernels."""
    nodes = [
        gate("x", "after"),
        node("ReduceMean", "after along", "mean"),
        node("Mul", "mean share", "part"),
        node("Sub", "x part", "rest"),
        node("ArgMax", "rest", "top", axis=1, keepdims=0),
    ]
    inputs = [*rows("x"), tensor("share", FLOAT, [])]
    outputs = [*rows("rest"), tensor("top", INT64, ["n"])]
    return graph(nodes, inputs, outputs, [constant("along", [0], np.int64)], DOMAINS)
