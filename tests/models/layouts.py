"""Decoders with the state of today's exporters. Those named decoder_* keep the weights and the
logits of decoders.py; the others are compared with a whole run of a *_plain model of their family.
"""

from functools import partial

import numpy as np

from tests.models import FLOAT, FLOAT16, INT64, constant, graph, model, node, register, tensor
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import (
    NEW,
    SMALL,
    concat_attention,
    decoder,
    gqa_attention,
    seq2seq_decoder,
)

CAPACITY = 12
WINDOW = 3


def ports(built):
    return [*built.graph.input, *built.graph.output]


def replace_dimensions(built, **sizes):
    """Gives named dimensions a size, another name, or with None no name."""
    for port in ports(built):
        for dimension in port.type.tensor_type.shape.dim:
            new = sizes.get(dimension.dim_param, dimension.dim_param)
            if isinstance(new, int):
                dimension.dim_value = new
            elif new is None:
                dimension.ClearField("dim_param")
            elif new:
                dimension.dim_param = new
    return built


def cache_ports(built):
    return [port for port in ports(built) if port.name.startswith(("past_key", "present."))]


def rename_value(built, old, new, *, reads=True, writes=True):
    for each in built.graph.node:
        if reads:
            each.input[:] = [new if name == old else name for name in each.input]
        if writes:
            each.output[:] = [new if name == old else name for name in each.output]


def prepend(built, g):
    later = list(built.graph.node)
    del built.graph.node[:]
    built.graph.node.extend([*g.nodes, *later])
    built.graph.initializer.extend(g.weights)


def append(built, g):
    built.graph.node.extend(g.nodes)
    built.graph.initializer.extend(g.weights)


@model
def decoder_free_head():
    """The head size is a named dimension, as in onnxruntime-genai's builder."""
    built = decoder(gqa_attention)
    for port in cache_ports(built):
        port.type.tensor_type.shape.dim[3].dim_param = "kv_cache_dim"
    return built


@model
def decoder_shapeless():
    built = decoder(gqa_attention)
    for port in cache_ports(built):
        port.type.tensor_type.ClearField("shape")
    return built


@model
def decoder_open_sizes():
    """A Concat cache whose heads have a name, and whose head size has none."""
    built = decoder(concat_attention)
    # Without constant shapes, the graph does not tell the two sizes.
    g = GraphBuilder(prefix="open_")
    for each in built.graph.node:
        if each.op_type == "Reshape":
            each.input[1] = g("Abs", each.input[1])
    prepend(built, g)
    for port in cache_ports(built):
        port.type.tensor_type.shape.dim[1].dim_param = "heads"
        port.type.tensor_type.shape.dim[3].ClearField("dim_value")
    return built


@model
def decoder_static():
    built = decoder(gqa_attention)
    for port in cache_ports(built):
        port.type.tensor_type.shape.dim[2].dim_value = CAPACITY
    return built


def scatter_attention(g, inputs):
    inputs += [
        tensor(name, INT64, ["batch_size"]) for name in ("write_indices", "nonpad_kv_seqlen")
    ]

    def attend(query, new, past, present):
        for added, old, name in zip(new, past, present, strict=True):
            g("TensorScatter", old, g.heads(added), "write_indices", axis=2, to_name=name)
        operands = [g.heads(query), *present, "", "", "", "nonpad_kv_seqlen"]
        joined = g("Transpose", g("Attention", *operands, is_causal=1), perm=[0, 2, 1, 3])
        return g("Reshape", joined, [0, 0, g.size.width])

    return attend


def as_scatter(built):
    built.opset_import[0].version = 24
    return replace_dimensions(built, past_sequence_length="room", total_sequence_length="room")


@model
def decoder_scatter():
    """TensorScatter writes the cache and Attention reads it. It needs ONNX Runtime 1.25."""
    return as_scatter(decoder(scatter_attention))


@model
def decoder_planes():
    """Positions of shape [3, batch, tokens], as in Qwen2.5-VL: the first two less the third."""
    built = decoder(gqa_attention)
    rename_value(built, "position_ids", "flat_positions")
    g = GraphBuilder(prefix="planes_")
    first, second, third = (g("Gather", "position_ids", plane) for plane in range(3))
    g("Sub", g("Add", first, second), third, to_name="flat_positions")
    prepend(built, g)
    built.graph.input[1].CopyFrom(tensor("position_ids", INT64, [3, *NEW]))
    return built


@model
def decoder_nameless():
    names = [*NEW, "past_sequence_length", "total_sequence_length"]
    return replace_dimensions(decoder(gqa_attention), **dict.fromkeys(names))


def with_bonus(hidden):
    """Adds the input `bonus`, [rows, columns], to each token's logits."""
    built = decoder(gqa_attention)
    rename_value(built, "logits", "plain_logits")
    g = GraphBuilder(prefix="bonus_")
    bonus = g("Expand", "bonus", [1, 1]) if hidden else "bonus"
    g("Add", "plain_logits", g("Unsqueeze", bonus, [2]), to_name="logits")
    append(built, g)
    built.graph.input.append(tensor("bonus", FLOAT, ["rows", "columns"]))
    return built


register("bonus_traced.onnx", partial(with_bonus, hidden=False))
# Nothing shows that its axes are the batch and the tokens.
register("bonus_hidden.onnx", partial(with_bonus, hidden=True))


@model
def bias_by_row():
    """Adds the input `bias`, [batch, 1, 1], to each row's logits."""
    built = decoder(concat_attention)
    rename_value(built, "logits", "plain_logits")
    built.graph.node.append(node("Add", "plain_logits bias", "logits"))
    built.graph.input.append(tensor("bias", FLOAT, ["batch_size", 1, 1]))
    return built


def hybrid(attention, size=SMALL):
    """A short convolution over the words, with a state of fixed shape, as in LFM2."""
    built = decoder(attention, size=size)
    words = next(each for each in built.graph.node if "input_ids" in each.input[1:])
    place = list(built.graph.node).index(words) + 1
    g = GraphBuilder(prefix="conv_")
    recent = g("Concat", "past.0.conv", g("Transpose", "words", perm=[0, 2, 1]), axis=2)
    g("Slice", recent, [-2], [2**62], [2], to_name="present.0.conv")
    mixed = g("Conv", recent, g.random("conv", size.width, 1, 3, scale=0.6), group=size.width)
    g("Transpose", mixed, perm=[0, 2, 1], to_name=words.output[0])
    words.output[0] = "words"
    for offset, each in enumerate(g.nodes):
        built.graph.node.insert(place + offset, each)
    built.graph.initializer.extend(g.weights)
    state = ["batch_size", size.width, 2]
    built.graph.input.append(tensor("past.0.conv", FLOAT, state))
    built.graph.output.append(tensor("present.0.conv", FLOAT, state))
    return built


register("hybrid_plain.onnx", partial(hybrid, concat_attention))
register("hybrid_gqa.onnx", partial(hybrid, gqa_attention))


def windowed(slides, element=FLOAT, gated=False):
    """The first layer sees three tokens. If it `slides`, which needs ONNX Runtime 1.29, its cache
    need hold no more.
    """
    built = decoder(gqa_attention, element, gated=gated)
    first = next(each for each in built.graph.node if each.op_type == "GroupQueryAttention")
    settings = {"local_window_size": WINDOW, **({"sliding_window_cache": 1} if slides else {})}
    first.attribute.extend(node("", "", "", **settings).attribute)
    for port in cache_ports(built):
        if slides and ".0." in port.name:
            length = port.type.tensor_type.shape.dim[2]
            length.dim_param = length.dim_param.replace("sequence", "sliding")
    return built


register("window_plain.onnx", partial(windowed, slides=False))
register("window_sliding.onnx", partial(windowed, slides=True))
register("window_sliding_f16.onnx", partial(windowed, slides=True, element=FLOAT16))
register("window_sliding_gated.onnx", partial(windowed, slides=True, gated=True))


@model
def seq2seq_masked():
    """seq2seq_decoder, whose logits also get the sum of each row of the encoder's mask."""
    built = seq2seq_decoder()
    rename_value(built, "logits", "plain_logits")
    g = GraphBuilder(prefix="mask_")
    count = g("ReduceSum", g("Cast", "encoder_attention_mask", to=FLOAT), [1])
    g("Add", "plain_logits", g("Unsqueeze", count, [2]), to_name="logits")
    append(built, g)
    mask = tensor("encoder_attention_mask", INT64, ["batch_size", "encoder_sequence_length"])
    built.graph.input.append(mask)
    return built


@model
def cache_by_heads():
    """present is past followed by x on axis 2 of [batch, 2, tokens, 2], and y is present again."""
    lengths = {"x": "fresh", "past": "held", "y": "all", "present": "held + fresh"}
    x, past, y, present = (tensor(name, FLOAT, ["n", 2, size, 2]) for name, size in lengths.items())
    # The graph does not show that x has the new tokens, so the names have to.
    nodes = [
        node("Expand", "x one", "new"),
        node("Concat", "past new", "present", axis=2),
        node("Identity", "present", "y"),
    ]
    return graph(nodes, [x, past], [y, present], [constant("one", [1], np.int64)])


@model
def state_own_names():
    """h_out = h_in + x, and y = h_out. Each axis has a name of its own, as PyTorch gives them."""
    g = GraphBuilder()
    g(
        "Identity",
        g("Add", g("MatMul", "h_in", g.fixed(np.eye(2))), "x", to_name="h_out"),
        to_name="y",
    )
    names = ("x", "h_in", "y", "h_out")
    x, h_in, y, h_out = (tensor(name, FLOAT, [f"{name}_rows", f"{name}_length"]) for name in names)
    return graph(g.nodes, [x, h_in], [y, h_out], g.weights)


@model
def state_frames():
    """h_out = h_in + x, and y = h_out, where h_in may start as [1, 1, 1], as in video matting."""
    g = GraphBuilder()
    state = g("Add", g("Expand", "h_in", g("Shape", "x")), "x", to_name="h_out")
    g("Identity", state, to_name="y")
    frame = ["batch", "height", "width"]
    x, h_in, y, h_out = (tensor(name, FLOAT, frame) for name in ("x", "h_in", "y", "h_out"))
    return graph(g.nodes, [x, h_in], [y, h_out], g.weights)
