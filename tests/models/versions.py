"""Models on which versions of ONNX Runtime differ, in results or in the wording of errors."""

import numpy as np
import onnx

from tests.models import FLOAT, INT64, constant, graph, model, node, tensor
from tests.models.basic import positives, rows


@model
def forest() -> onnx.ModelProto:
    """A binary random forest, as skl2onnx writes one: leaves hold only the chance of class 1.

    For a row (a, b), that chance is 1/2 if a > 0, else 1/16, plus 1/4 if b > 0, else 1/8.
    """
    trees = node(
        "TreeEnsembleClassifier",
        "x",
        "label y",
        domain="ai.onnx.ml",
        nodes_treeids=[0, 0, 0, 1, 1, 1],
        nodes_nodeids=[0, 1, 2] * 2,
        nodes_featureids=[0, 0, 0, 1, 0, 0],
        nodes_modes=["BRANCH_LEQ", "LEAF", "LEAF"] * 2,
        nodes_values=[0.0] * 6,
        nodes_truenodeids=[1, 0, 0] * 2,
        nodes_falsenodeids=[2, 0, 0] * 2,
        class_treeids=[0, 0, 1, 1],
        class_nodeids=[1, 2] * 2,
        class_ids=[0] * 4,
        class_weights=[1 / 16, 1 / 2, 1 / 8, 1 / 4],
        classlabels_int64s=[0, 1],
    )
    outputs = [tensor("label", INT64, ["n"]), *rows("y")]
    return graph([trees], rows("x"), outputs, opsets={"ai.onnx.ml": 3})


@model
def positives_of_three() -> onnx.ModelProto:
    """positives, which wrongly declares that y has three elements as x does."""
    built = positives()
    for port in (*built.graph.input, *built.graph.output):
        port.type.tensor_type.shape.dim[0].dim_value = 3
    return built


@model
def zeros() -> onnx.ModelProto:
    """y is as many zeros as `count` says, so a small input can ask for any amount of memory."""
    count, y = tensor("count", INT64, [1]), tensor("y", FLOAT, ["n"])
    return graph([node("ConstantOfShape", "count", "y")], [count], [y])


@model
def ragged_attention() -> onnx.ModelProto:
    """One GroupQueryAttention step for two rows, of one and of three tokens with the new one.

    All keys are zeros, so a row's result is the mean of its values. The two cached values are 1 and
    2, and x is the new one: with x = 6, the first row's result is 6 and the second's is 3.
    """
    head = 16
    attention = node(
        "GroupQueryAttention",
        "zeros zeros x past_keys past_values last_positions total",
        "y keys values",
        domain="com.microsoft",
        num_heads=1,
        kv_num_heads=1,
    )
    past_values = np.broadcast_to([[1], [2]], (2, 1, 2, head))
    constants = [
        constant("zeros", np.zeros((2, 1, head)), "f4"),
        constant("past_keys", np.zeros_like(past_values), "f4"),
        constant("past_values", past_values, "f4"),
        constant("last_positions", [0, 2], "i4"),
        constant("total", 3, "i4"),
    ]
    x, y = (tensor(name, FLOAT, [2, 1, head]) for name in "xy")
    return graph([attention], [x], [y], constants, opsets={"com.microsoft": 1})
