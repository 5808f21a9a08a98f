"""Text models with 16 tokens, whose results can be worked out by hand."""

import numpy as np
import onnx

from tests.models import FLOAT, INT64, constant, graph, model, node, tensor

TOKENS = ["batch", "sequence"]
INPUTS = [tensor(name, INT64, TOKENS) for name in ("input_ids", "attention_mask")]
TABLE = constant("table", [[token, 1, token * token] for token in range(16)], np.float32)


@model
def token_vectors() -> onnx.ModelProto:
    """Token t has the vector (t, 1, t * t)."""
    states = tensor("last_hidden_state", FLOAT, [*TOKENS, 3])
    lookup = node("Gather", "table input_ids", "last_hidden_state")
    return graph([lookup], INPUTS, [states], [TABLE])


@model
def token_vectors_pooled() -> onnx.ModelProto:
    """It pools by itself: a text's vector is the sum of those of its tokens."""
    nodes = [
        node("Gather", "table input_ids", "token_embeddings"),
        node("Cast", "attention_mask", "weights", to=FLOAT),
        node("Unsqueeze", "weights last", "column"),
        node("Mul", "token_embeddings column", "masked"),
        node("ReduceSum", "masked tokens", "sentence_embedding", keepdims=0),
    ]
    outputs = [
        tensor("token_embeddings", FLOAT, [*TOKENS, 3]),
        tensor("sentence_embedding", FLOAT, ["batch", 3]),
    ]
    axes = [constant("tokens", [1], np.int64), constant("last", [2], np.int64)]
    return graph(nodes, INPUTS, outputs, [TABLE, *axes])


@model
def token_vectors_normalized() -> onnx.ModelProto:
    """The same, scaled to length 1."""
    built = token_vectors_pooled()
    built.graph.node[-1].output[0] = "sums"
    built.graph.node.extend(
        [
            node("ReduceL2", "sums tokens", "length"),
            node("Div", "sums length", "sentence_embedding"),
        ]
    )
    return built


@model
def token_sum() -> onnx.ModelProto:
    """A reranker whose logit is the sum of the ids."""
    nodes = [
        node("Cast", "input_ids", "ids", to=FLOAT),
        node("Cast", "attention_mask", "weights", to=FLOAT),
        node("Mul", "ids weights", "masked"),
        node("ReduceSum", "masked tokens", "logits"),
    ]
    logits = tensor("logits", FLOAT, ["batch", 1])
    return graph(nodes, INPUTS, [logits], [constant("tokens", [1], np.int64)])
