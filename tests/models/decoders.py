"""Small transformers, exported in the ways that real ones are.

Every model named decoder_* here has the same weights, so all give the same logits,
[batch, new tokens, 32], which depend on every unmasked token and on its position.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from onnx import helper

from tests.models import BOOL, FLOAT, FLOAT16, INT32, INT64, graph, model, node, register, tensor
from tests.models._graph_builder import GraphBuilder

HALVES = ("key", "value")
NEW = ["batch_size", "sequence_length"]


@dataclass(frozen=True)
class Size:
    layers: int = 2
    heads: int = 2
    head: int = 8
    vocabulary: int = 32
    positions: int = 64

    @property
    def width(self):
        return self.heads * self.head

    def cache(self, length):
        return ["batch_size", self.heads, length, self.head]


SMALL = Size()


class Transformer(GraphBuilder):
    """The parts of a transformer. Hidden values are [batch, tokens, width]."""

    def __init__(self, size, element=FLOAT, prefix=""):
        super().__init__(helper.tensor_dtype_to_np_dtype(element), prefix)
        self.size = size
        self.element = element

    def embed(self, positions):
        size = self.size
        words = self("Gather", self.random("words", size.vocabulary, size.width), "input_ids")
        places = self("Gather", self.random("places", size.positions, size.width), positions)
        return self.mix(words, places)

    def project(self, hidden, seed, columns=None, **name):
        width = self.size.width
        weights = self.random(seed, width, columns or width, scale=1.5 / np.sqrt(width))
        return self("MatMul", hidden, weights, **name)

    def heads(self, hidden, **name):
        split = self("Reshape", hidden, [0, 0, self.size.heads, self.size.head])
        return self("Transpose", split, perm=[0, 2, 1, 3], **name)

    def bias(self, start, total, mask=None):
        """What hides later tokens, and masked ones, from the tokens [start, total)."""
        queries = self("Unsqueeze", self("Range", start, total, 1), [1])
        seen = self("LessOrEqual", self("Range", 0, total, 1), queries)
        if mask:
            seen = self("And", seen, self("Unsqueeze", self("Cast", mask, to=BOOL), [1, 2]))
        return self("Where", seen, self.fixed(0), self.fixed(-10000))

    def attend(self, query, key, value, bias=None):
        scores = self("MatMul", self.heads(query), self("Transpose", key, perm=[0, 1, 3, 2]))
        scores = self("Mul", scores, self.fixed(1 / np.sqrt(self.size.head)))
        scores = self("Cast", self("Add", scores, bias) if bias else scores, to=FLOAT)
        weights = self("Cast", self("Softmax", scores, axis=-1), to=self.element)
        joined = self("Transpose", self("MatMul", weights, value), perm=[0, 2, 1, 3])
        return self("Reshape", joined, [0, 0, self.size.width])

    def mix(self, hidden, other):
        # Not Tanh: exponentials in float16 crash the software Vulkan driver.
        return self("Clip", self("Add", hidden, other), self.fixed(-1.5), self.fixed(1.5))


def cache_names(layer, part=""):
    """The past and the present, each as key and value."""
    stems = ("past_key_values", "present")
    return [[f"{stem}.{layer}{part}.{half}" for half in HALVES] for stem in stems]


def concat_attention(g, inputs):
    """Attention as Optimum exports it: the cache grows by Concat."""
    start = g.extent("past_key_values.0.key", 2)
    bias = g.bias(start, g("Add", start, g.extent("input_ids", 1)), "attention_mask")
    inputs.append(tensor("attention_mask", INT64, ["batch_size", "total_sequence_length"]))

    def attend(query, new, past, present):
        for added, old, name in zip(new, past, present, strict=True):
            g("Concat", old, g.heads(added), axis=2, to_name=name)
        return g.attend(query, *present, bias)

    return attend


def fused_attention(g, lengths):
    def attend(query, new, past, present):
        attended = f"{present[0]}.attended"
        heads = {"num_heads": g.size.heads, "kv_num_heads": g.size.heads}
        inputs, outputs = [query, *new, *past, *lengths], [attended, *present]
        g.nodes.append(
            node("GroupQueryAttention", inputs, outputs, domain="com.microsoft", **heads)
        )
        return attended

    return attend


def gqa_attention(g, inputs):
    """As the onnxruntime-genai builder writes it: the mask only gives the lengths."""
    inputs.append(tensor("attention_mask", INT64, ["batch_size", "total_sequence_length"]))
    last = g("Sub", g("ReduceSum", "attention_mask", [1], keepdims=0), [1])
    total = g.extent("attention_mask", 1)
    return fused_attention(g, [g("Cast", each, to=INT32) for each in (last, total)])


def lengths_attention(g, inputs):
    """GroupQueryAttention whose lengths are inputs of the model, which has no mask."""
    inputs.append(tensor("seqlens_k", INT32, ["batch_size"]))
    inputs.append(tensor("total_sequence_length", INT32, [1]))
    return fused_attention(g, ["seqlens_k", "total_sequence_length"])


def decoder(attention, element=FLOAT, size=SMALL, gated=False):
    """A decoder of any size. With `gated`, a Gate comes after the whole cache is written."""
    g = Transformer(size, element)
    inputs = [tensor("input_ids", INT64, NEW), tensor("position_ids", INT64, NEW)]
    outputs = [tensor("logits", element, [*NEW, size.vocabulary])]
    attend = attention(g, inputs)
    hidden = g.embed("position_ids")
    for layer in range(size.layers):
        query, *new = (g.project(hidden, f"{layer}.{part}") for part in ("query", *HALVES))
        past, present = cache_names(layer)
        hidden = g.mix(hidden, attend(query, new, past, present))
        inputs += [tensor(name, element, size.cache("past_sequence_length")) for name in past]
        outputs += [tensor(name, element, size.cache("total_sequence_length")) for name in present]
    g.project(g.gate(hidden) if gated else hidden, "logits", size.vocabulary, to_name="logits")
    used = {each.domain: 1 for each in g.nodes if each.domain}
    return graph(g.nodes, inputs, outputs, g.weights, used)


for kind, builder in {"concat": concat_attention, "gqa": gqa_attention}.items():
    register(f"decoder_{kind}.onnx", partial(decoder, builder))
    register(f"decoder_{kind}_f16.onnx", partial(decoder, builder, FLOAT16))
    register(f"decoder_{kind}_gated.onnx", partial(decoder, builder, gated=True))


@model
def decoder_gqa_lengths():
    return decoder(lengths_attention)


@model
def decoder_gqa_watched():
    """Also gives past_size, the extent of the past, which one buffer of full size would falsify."""
    built = decoder(gqa_attention)
    built.graph.node.append(node("Shape", "past_key_values.0.key", "past_size", start=2, end=3))
    built.graph.output.append(tensor("past_size", INT64, [1]))
    return built


@model
def decoder_odd_names():
    """The Concat decoder with names that say nothing: words, visible and places, then the cache as
    a0 to a3 in and b0 to b3 out.
    """
    names = {"input_ids": "words", "attention_mask": "visible", "position_ids": "places"}
    for layer in range(SMALL.layers):
        for letter, side in zip("ab", cache_names(layer), strict=True):
            names |= {name: f"{letter}{2 * layer + half}" for half, name in enumerate(side)}
    built = decoder(concat_attention)
    for each in built.graph.node:
        each.input[:] = [names.get(name, name) for name in each.input]
        each.output[:] = [names.get(name, name) for name in each.output]
    for port in (*built.graph.input, *built.graph.output):
        port.name = names.get(port.name, port.name)
        for dimension in port.type.tensor_type.shape.dim:
            dimension.ClearField("dim_param")
    return built


@model
def seq2seq_encoder():
    """From input_features to last_hidden_state, both [batch, frames, 16]."""
    g = Transformer(SMALL)
    g("Tanh", g.project("input_features", "encoder"), to_name="last_hidden_state")
    shape = ["batch_size", "encoder_sequence_length", SMALL.width]
    ports = [tensor(name, FLOAT, shape) for name in ("input_features", "last_hidden_state")]
    return graph(g.nodes, ports[:1], ports[1:], g.weights)


def seq2seq_branch(cached):
    g = Transformer(SMALL, prefix="cached_" if cached else "first_")
    own_past, cross_past = (cache_names(0, part)[0] for part in (".decoder", ".encoder"))
    start = g.extent(own_past[0], 2) if cached else 0
    total = g("Add", start, g.extent("input_ids", 1))
    hidden = g.embed(g("Range", start, total, 1))

    own = [g.heads(g.project(hidden, f"own.{half}")) for half in HALVES]
    if cached:
        own = [g("Concat", old, new, axis=2) for old, new in zip(own_past, own, strict=True)]
        cross = cross_past
        # Optimum's stand-in for what this branch does not compute.
        nothing = np.zeros((0, SMALL.heads, 1, SMALL.head))
        cross_present = [g("Identity", g.fixed(nothing)) for _ in HALVES]
    else:
        cross = [g.heads(g.project("encoder_hidden_states", f"cross.{half}")) for half in HALVES]
        cross_present = cross
    hidden = g.mix(hidden, g.attend(g.project(hidden, "own.query"), *own, g.bias(start, total)))
    hidden = g.mix(hidden, g.attend(g.project(hidden, "cross.query"), *cross))
    results = [g.project(hidden, "logits", SMALL.vocabulary), *own, *cross_present]
    outputs = [tensor(name, FLOAT, None) for name in results]
    return helper.make_graph(g.nodes, g.prefix, [], outputs, g.weights)


@model
def seq2seq_decoder():
    """A merged export: use_cache_branch chooses between the first run, which computes the
    cross-attention half of the cache from encoder_hidden_states, and the later ones.
    """
    new = ["batch_size", "decoder_sequence_length"]
    encoded = ["batch_size", "encoder_sequence_length", SMALL.width]
    inputs = [tensor("input_ids", INT64, new), tensor("encoder_hidden_states", FLOAT, encoded)]
    outputs = [tensor("logits", FLOAT, [*new, SMALL.vocabulary])]
    lengths = {
        ".decoder": ("past_decoder_sequence_length", "past_decoder_sequence_length + 1"),
        ".encoder": ("encoder_sequence_length_out", "encoder_sequence_length_out"),
    }
    for part, (before, after) in lengths.items():
        past, present = cache_names(0, part)
        inputs += [tensor(name, FLOAT, SMALL.cache(before)) for name in past]
        outputs += [tensor(name, FLOAT, SMALL.cache(after)) for name in present]
    inputs.append(tensor("use_cache_branch", BOOL, [1]))
    branches = {"then_branch": seq2seq_branch(True), "else_branch": seq2seq_branch(False)}
    choice = node("If", "use_cache_branch", [port.name for port in outputs], **branches)
    return graph([choice], inputs, outputs)


@model
def seq2seq_later_steps():
    """The cached branch alone, which passes its cross-attention through and never computes it."""
    merged = seq2seq_decoder().graph
    branch = seq2seq_branch(True)
    results = [*(port.name for port in branch.output[:3]), *cache_names(0, ".encoder")[0]]
    passed = [
        node("Identity", result, port.name)
        for result, port in zip(results, merged.output, strict=True)
    ]
    inputs = [port for port in merged.input if port.name.startswith(("input_ids", "past"))]
    return graph([*branch.node, *passed], inputs, merged.output, branch.initializer)
