"""Models with state whose results are small whole numbers, so that tests can work them out.

On a GPU they need only matrix products and copies, so the CUDA simulator computes them too.
"""

import numpy as np

from tests.models import FLOAT, INT64, graph, model, tensor
from tests.models._graph_builder import GraphBuilder

GATED = {"ortbind.test": 1}


def scale(g, value, factor, **name):
    """Multiplies rows of two by a number."""
    return g("MatMul", value, g.fixed(factor * np.eye(2)), **name)


def add(g, left, right, **name):
    """Adds two tensors of one shape, whose last axis is 2."""
    first, second = (g("Reshape", each, [-1, 2]) for each in (left, right))
    return g("Reshape", g("Gemm", first, g.fixed(np.eye(2)), second), g("Shape", left), **name)


def append(g, past, new, **name):
    """Concat along the last axis but one, for up to 1024 elements in each row or head."""
    before, after = (g("Flatten", each, axis=-2) for each in (past, new))
    old, added = (g("Shape", each, start=1) for each in (before, after))
    total = g("Add", old, added)
    # The matrices that place the elements are made of strings, which only the host computes with.
    labels = g.fixed([str(index) for index in range(1024)], object)
    one, zero = (g.fixed(digit, object) for digit in "10")

    def placing(start, end):
        sources = g("Unsqueeze", g("Slice", labels, start, end), [1])
        same = g("Equal", sources, g("Slice", labels, [0], total))
        return g("Cast", g("Where", same, one, zero), to=FLOAT)

    # Gemm, unlike MatMul, takes an empty past on every provider.
    joined = g("Gemm", before, placing([0], old), g("MatMul", after, placing(old, total)))
    return g("Reshape", joined, g("Concat", g("Shape", new, end=-2), [-1, 2], axis=0), **name)


def to_float(g, integers):
    """A cast that only the CPU provider has."""
    return g("Scaler", integers, domain="ai.onnx.ml", scale=[1.0], offset=[0.0])


def rnn(gated):
    g = GraphBuilder()
    state = g("Gemm", "h_in", g.fixed(2 * np.eye(2)), "x", to_name="h_out")
    scale(g, g.gate(state) if gated else state, 10, to_name="y")
    x, h_in, y, h_out = (tensor(name, FLOAT, ["batch", 2]) for name in ("x", "h_in", "y", "h_out"))
    return graph(g.nodes, [x, h_in], [y, h_out], g.weights, GATED if gated else None)


@model
def state_rnn():
    """h_out = 2 h_in + x, and y = 10 h_out. All are [batch, 2]."""
    return rnn(gated=False)


@model
def state_rnn_gated():
    """The same, with a Gate after the new state is written."""
    return rnn(gated=True)


@model
def state_layers():
    """h_out = h_in + x, and c_out = c_in + h_out. All are [2, batch, 2], as an LSTM's are."""
    g = GraphBuilder()
    add(g, "c_in", add(g, "h_in", "x", to_name="h_out"), to_name="c_out")
    names = ("x", "h_in", "c_in", "h_out", "c_out")
    ports = [tensor(name, FLOAT, [2, "batch", 2]) for name in names]
    return graph(g.nodes, ports[:3], ports[3:], g.weights)


@model
def state_growing():
    """present is past followed by x along axis 1 of [batch, length, 2], and y = 10 present."""
    g = GraphBuilder()
    scale(g, append(g, "past", "x", to_name="present"), 10, to_name="y")
    lengths = {"x": "new_length", "past": "past_length", "y": "length", "present": "length"}
    ports = [tensor(name, FLOAT, ["batch", length, 2]) for name, length in lengths.items()]
    return graph(g.nodes, ports[:2], ports[2:], g.weights)


@model
def state_replaced():
    """h_out = 2x whatever its shape, and y = 10 h_in: state that need not keep its shape."""
    g = GraphBuilder()
    scale(g, "x", 2, to_name="h_out")
    scale(g, "h_in", 10, to_name="y")
    rows = {"x": "n", "h_in": "m", "y": "m", "h_out": "n"}
    ports = [tensor(name, FLOAT, [count, 2]) for name, count in rows.items()]
    return graph(g.nodes, ports[:2], ports[2:], g.weights)


def summing(gated):
    g = GraphBuilder()
    mask = g("Unsqueeze", to_float(g, "attention_mask"), [1, 2])
    past, present, sums = [], [], []
    for column, (half, source) in enumerate({"key": "input_ids", "value": "position_ids"}.items()):
        # One operand is always a matrix: CUDA's MatMul is wrong for some broadcasts of both.
        numbers = g("Unsqueeze", to_float(g, source), [1])
        odd, each = (
            g("Unsqueeze", g("MatMul", g.fixed(heads), numbers), [3])
            for heads in ([[1], [3]], [[1], [1]])
        )
        new = add(g, g("MatMul", odd, g.fixed([[1, 1]])), g("MatMul", each, g.fixed([[0, 1]])))
        past.append(f"past_key_values.0.{half}")
        present.append(append(g, past[-1], new, to_name=f"present.0.{half}"))
        unmasked = g("Reshape", g("MatMul", mask, present[-1]), [-1, 4])
        # 1 - 2 - 2 * 3 + 2 * 4 = 1, so each element of the cache counts.
        sums.append(g("MatMul", unmasked, g.fixed(np.outer([1, -1, -2, 2], np.eye(2)[column]))))
    both = add(g, *sums)
    scale(g, g.gate(both) if gated else both, 1, to_name="logits")

    total = "past_sequence_length + sequence_length"
    inputs = [
        tensor("input_ids", INT64, ["batch_size", "sequence_length"]),
        tensor("attention_mask", INT64, ["batch_size", total]),
        tensor("position_ids", INT64, ["batch_size", "sequence_length"]),
        *(tensor(name, FLOAT, ["batch_size", 2, "past_sequence_length", 2]) for name in past),
    ]
    outputs = [
        tensor("logits", FLOAT, ["batch_size", 2]),
        *(tensor(name, FLOAT, ["batch_size", 2, total, 2]) for name in present),
    ]
    return graph(g.nodes, inputs, outputs, g.weights, {"ai.onnx.ml": 1, **(GATED if gated else {})})


@model
def decoder_sum():
    """A decoder with Optimum's names. logits[row] is (the sum of the row's unmasked tokens, the sum
    of their positions). For each token the key holds id * [[1, 2], [3, 4]] over its two heads, and
    the value holds the same of its position.
    """
    return summing(gated=False)


@model
def decoder_sum_gated():
    """The same, with a Gate after the cache is written."""
    return summing(gated=True)
