"""A stand-in for a classifier of whole clips, such as an accent detector."""

import numpy as np
import onnx

from tests.models import FLOAT, constant, graph, model, node, tensor


@model
def clip_classifier() -> onnx.ModelProto:
    """Three probabilities, from the mean output of some random filters. Needs kernels."""
    random = np.random.default_rng(0)
    weights = [
        constant("axis", [1], np.int64),
        constant("filters", random.normal(size=(8, 1, 64)), np.float32),
        constant("classes", random.normal(size=(8, 3)), np.float32),
    ]
    nodes = [
        node("Unsqueeze", "samples axis", "channel"),
        node("Conv", "channel filters", "filtered", strides=[32]),
        node("Abs", "filtered", "levels"),
        node("GlobalAveragePool", "levels", "pooled"),
        node("Flatten", "pooled", "features"),
        node("MatMul", "features classes", "logits"),
        node("Softmax", "logits", "scores"),
    ]
    return graph(
        nodes, [tensor("samples", FLOAT, [1, "n"])], [tensor("scores", FLOAT, [1, 3])], weights
    )
