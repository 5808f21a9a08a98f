"""Models for the CUDA tests. Unless one says otherwise, the simulator computes its real values."""

from itertools import pairwise

import numpy as np

from tests.models import FLOAT, FLOAT16, INT64, constant, graph, model, node, tensor
from tests.models.basic import UNIT, WEIGHTS, rows
from tests.models.decoders import decoder, gqa_attention


@model
def cuda_affine():
    """y = xw + b"""
    weights = [constant("w", [[1, 2], [3, 4], [5, 6]], np.float32)]
    weights += [constant("b", [10, 20], np.float32)]
    x, y = tensor("x", FLOAT, ["n", 3]), tensor("y", FLOAT, ["n", 2])
    return graph([node("Gemm", "x w b", "y")], [x], [y], weights)


@model
def cuda_product():
    """y = ab, of any rank. A column times a row gives a large result from small inputs."""
    a, b, y = (tensor(name, FLOAT, None) for name in "aby")
    return graph([node("MatMul", "a b", "y")], [a, b], [y])


@model
def cuda_relu():
    """Needs a kernel, which the simulator cannot run."""
    x, y = (tensor(name, FLOAT, ["n", 4]) for name in "xy")
    return graph([node("Relu", "x", "y")], [x], [y])


@model
def cuda_square_sum():
    """The sum of a column times a row: a large value inside the model, between small ones."""
    nodes = [
        node("MatMul", "column row", "square"),
        node("MatMul", "row square", "sums"),
        node("MatMul", "sums column", "sum"),
    ]
    inputs = [tensor("column", FLOAT, ["n", 1]), tensor("row", FLOAT, [1, "n"])]
    return graph(nodes, inputs, [tensor("sum", FLOAT, [1, 1])])


@model
def cuda_long_chain():
    """y = x, by so many products that capturing them takes a while."""
    names = ["x", *(f"link{index}" for index in range(99)), "y"]
    nodes = [node("MatMul", [source, "unit"], target) for source, target in pairwise(names)]
    return graph(nodes, rows("x"), rows("y"), [UNIT])


@model
def cuda_fails_late():
    """y = xw, and then y in the given shape. A misfit fails the run with y still queued."""
    nodes = [node("MatMul", "x w", "y"), node("Reshape", "y shape", "reshaped")]
    inputs = [*rows("x"), tensor("shape", INT64, [1])]
    return graph(nodes, inputs, [*rows("y"), tensor("reshaped", FLOAT, ["size"])], [WEIGHTS])


@model
def cuda_decoder_echo():
    """decoder_gqa_f16, which needs kernels. It also gives copies of its inputs, which do not."""
    built = decoder(gqa_attention, FLOAT16)
    echoes = {"input_ids": "tokens", "position_ids": "positions", "attention_mask": "mask"}
    for source, name in echoes.items():
        built.graph.node.append(node("Identity", source, f"seen_{name}"))
        built.graph.output.append(tensor(f"seen_{name}", INT64, None))
    return built
