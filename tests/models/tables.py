"""Models whose first axis counts the rows of a table. All but `linear_four` need kernels."""

import numpy as np
import onnx

from tests.models import FLOAT, INT64, STRING, constant, graph, model, node, tensor
from tests.models.basic import WEIGHTS, rows
from tests.models.values import WIDE_TYPES


@model
def linear_four() -> onnx.ModelProto:
    """y = xw, for exactly four rows."""
    return graph([node("MatMul", "x w", "y")], rows("x", 4), rows("y", 4), [WEIGHTS])


@model
def table_of_types() -> onnx.ModelProto:
    """For each type, the input named after it comes out as out_<type>."""
    return graph(
        [node("Identity", name, f"out_{name}") for name in WIDE_TYPES],
        [tensor(name, element, ["n"]) for name, element in WIDE_TYPES.items()],
        [tensor(f"out_{name}", element, ["n"]) for name, element in WIDE_TYPES.items()],
    )


@model
def table_of_tokens() -> onnx.ModelProto:
    """running is the cumulative sum of ids, and total the sum of those that the mask lets through.

    Each row of batch is the shape of the batch in which it ran.
    """
    nodes = [
        node("CumSum", "ids one", "running"),
        node("Mul", "ids mask", "masked"),
        node("ReduceSum", "masked axes", "total", keepdims=0),
        node("Shape", "ids", "shape"),
        node("Shape", "ids", "count", end=1),
        node("Concat", "count two", "target", axis=0),
        node("Expand", "shape target", "batch"),
    ]
    ids, mask, running = (tensor(x, INT64, ["n", "tokens"]) for x in ("ids", "mask", "running"))
    numbers = {"one": 1, "axes": [1], "two": [2]}
    return graph(
        nodes,
        [ids, mask],
        [running, tensor("total", INT64, ["n"]), tensor("batch", INT64, ["n", 2])],
        [constant(name, value, np.int64) for name, value in numbers.items()],
    )


@model
def table_of_grids() -> onnx.ModelProto:
    """Transposes the grid of each row."""
    x, y = tensor("x", FLOAT, ["n", "height", 3]), tensor("y", FLOAT, ["n", 3, "height"])
    return graph([node("Transpose", "x", "y", perm=[0, 2, 1])], [x], [y])


@model
def table_of_words() -> onnx.ModelProto:
    """Appends "!" to the one string of each row."""
    word, loud = (tensor(name, STRING, ["n", 1]) for name in ("word", "loud"))
    mark = onnx.helper.make_tensor("mark", STRING, [], [b"!"])
    return graph([node("StringConcat", "word mark", "loud")], [word], [loud], [mark])


@model
def table_of_bytes() -> onnx.ModelProto:
    """y holds the bytes of x as floats."""
    x, y = tensor("x", onnx.TensorProto.UINT8, ["n", "size"]), tensor("y", FLOAT, ["n", "size"])
    return graph([node("Cast", "x", "y", to=FLOAT)], [x], [y])


@model
def table_doubled() -> onnx.ModelProto:
    """tall is x twice over, so its rows are not those of x. Each row of wide is twice as long."""
    nodes = [node("Concat", "x x", "tall", axis=0), node("Concat", "x x", "wide", axis=1)]
    outputs = [tensor("tall", FLOAT, ["m", "size"]), tensor("wide", FLOAT, ["n", "twice"])]
    return graph(nodes, [tensor("x", FLOAT, ["n", "size"])], outputs)
