"""Models for the CUDA tests. Unless one says otherwise, the simulator computes its real values."""

import numpy as np

from tests.models import FLOAT, constant, graph, model, node, tensor


def scaling(name, factor):
    """Weights with which MatMul multiplies rows of four by a number."""
    return constant(name, factor * np.eye(4), np.float32)


@model
def cuda_double():
    """y = 2x"""
    x, y = (tensor(name, FLOAT, ["n", 4]) for name in "xy")
    return graph([node("MatMul", "x two", "y")], [x], [y], [scaling("two", 2)])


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
