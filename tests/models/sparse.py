"""Models with outputs that ONNX Runtime returns as sparse tensors."""

from typing import Any

import numpy as np
import onnx
from onnx import helper

from tests.models import FLOAT, constant, graph, model, node, tensor


def sparse(name: str, dense: Any, dtype: Any) -> onnx.SparseTensorProto:
    array = np.asarray(dense, dtype)
    places = np.flatnonzero(array)
    values = constant(name, array.ravel()[places])
    return helper.make_sparse_tensor(values, constant("", places, np.int64), array.shape)


def declared(value: onnx.SparseTensorProto) -> onnx.ValueInfoProto:
    element = value.values.data_type
    return helper.make_sparse_tensor_value_info(value.values.name, element, value.dims)


@model
def sparse_outputs() -> onnx.ModelProto:
    """y is the sum of x's columns. The other outputs are sparse, and only some are declared so."""
    weights = sparse("weights", [[0, 0, 1], [2, 0, 3], [0, 0, 0]], np.float32)
    counts = sparse("counts", [[0, 0, -(2**40), 0, 7]], np.int64)
    nothing = sparse("nothing", np.zeros((2, 2)), np.float16)
    flags = sparse("flags", [[0, 1], [0, 0]], np.uint8)
    ones = constant("ones", np.ones((3, 1)), np.float32)
    nodes = [node("MatMul", "x ones", "y"), node("Constant", "", "flags", sparse_value=flags)]
    outputs = [tensor("y", FLOAT, ["n", 1]), tensor("weights", FLOAT, [3, 3])]
    outputs += [declared(counts), declared(nothing), declared(flags)]
    result = graph(nodes, [tensor("x", FLOAT, ["n", 3])], outputs, [ones])
    result.graph.sparse_initializer.extend([weights, counts, nothing])
    return result
