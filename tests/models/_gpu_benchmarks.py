"""Float16 transformers of real sizes for the benchmarks on a GPU, and small ones to rehearse with.

Their matrices are external data, which tools/dev/benchmarks/_weights.py fills with random numbers
where they are run. So the graphs are small enough for `./dev bundle` to carry.
"""

import math
from dataclasses import dataclass

import numpy as np
import onnx

from tests.models import FLOAT, FLOAT16, INT32, INT64, graph, node, tensor
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import NEW, cache_names

MICROSOFT = "com.microsoft"
OPSETS = {"": 17, MICROSOFT: 1}
HEAD = 64
POSITIONS = 1024


@dataclass(frozen=True)
class Size:
    layers: int
    heads: int
    feed_forward: int
    vocabulary: int

    @property
    def width(self):
        return self.heads * HEAD


class External(GraphBuilder):
    """A float16 graph whose matrices lie one after another in the file NAME.weights."""

    def __init__(self, name):
        super().__init__(np.float16)
        self.file = f"{name}.weights"
        self.bytes = 0

    def external(self, *shape):
        length = 2 * math.prod(shape)
        weights = onnx.TensorProto(name=f"weights_{self.bytes}", dims=shape, data_type=FLOAT16)
        weights.data_location = onnx.TensorProto.EXTERNAL
        for key, value in {"location": self.file, "offset": self.bytes, "length": length}.items():
            weights.external_data.add(key=key, value=str(value))
        self.weights.append(weights)
        self.bytes += length
        return weights.name

    def project(self, hidden, rows, columns):
        return self("MatMul", hidden, self.external(rows, columns))


def decoder(g, size, cache_heads=3):
    """A Llama, with the operators that the onnxruntime-genai builder writes for CUDA."""
    width, cache_width = size.width, cache_heads * HEAD
    mask = tensor("attention_mask", INT64, ["batch_size", "total_sequence_length"])
    inputs = [tensor("input_ids", INT64, NEW), mask]
    outputs = [tensor("logits", FLOAT, [*NEW, size.vocabulary])]
    last = g("Sub", g("ReduceSum", mask.name, [1], keepdims=0), [1])
    lengths = [g("Cast", each, to=INT32) for each in (last, g.extent(mask.name, 1))]
    angles = np.outer(np.arange(POSITIONS), 100_000.0 ** (-np.arange(0, HEAD, 2) / HEAD))
    rotary = [g.fixed(np.cos(angles)), g.fixed(np.sin(angles))]
    gain = g.fixed(np.ones(width))

    def add_and_normalize(residual, update):
        names = [f"normalized_{len(g.nodes)}", "", "", f"residual_{len(g.nodes)}"]
        operator = "SkipSimplifiedLayerNormalization"
        g.nodes.append(node(operator, [residual, update, gain], names, domain=MICROSOFT))
        return names[0], names[-1]

    residual = g("Gather", g.external(size.vocabulary, width), "input_ids")
    hidden = g("SimplifiedLayerNormalization", residual, gain, axis=-1, epsilon=1e-5, stash_type=1)
    for layer in range(size.layers):
        past, present = cache_names(layer)
        new = [g.project(hidden, width, columns) for columns in (width, cache_width, cache_width)]
        attended = f"attended_{layer}"
        settings = {"num_heads": size.heads, "kv_num_heads": cache_heads, "do_rotary": 1}
        ports = [*new, *past, *lengths, *rotary], [attended, *present]
        g.nodes.append(node("GroupQueryAttention", *ports, domain=MICROSOFT, **settings))
        hidden, residual = add_and_normalize(residual, g.project(attended, width, width))
        gate, up = (g.project(hidden, width, size.feed_forward) for _ in range(2))
        mixed = g("Mul", g("Mul", gate, g("Sigmoid", gate)), up)
        hidden, residual = add_and_normalize(residual, g.project(mixed, size.feed_forward, width))
        for side, names, length in ((inputs, past, "past"), (outputs, present, "total")):
            shape = ["batch_size", cache_heads, f"{length}_sequence_length", HEAD]
            side += [tensor(name, FLOAT16, shape) for name in names]
    g("Cast", g.project(hidden, width, size.vocabulary), to=FLOAT, to_name="logits")
    return graph(g.nodes, inputs, outputs, g.weights, OPSETS)


def encoder(g, size, tokens):
    """A BERT for sentences of one length, with ONNX Runtime's fused operators."""
    width = size.width
    gain, shift = g.fixed(np.ones(width)), g.fixed(np.zeros(width))

    def add_and_normalize(residual, update):
        bias = g.external(width)
        return g("SkipLayerNormalization", update, residual, gain, shift, bias, domain=MICROSOFT)

    words = g("Gather", g.external(size.vocabulary, width), "input_ids")
    kinds = g("Gather", g.external(2, width), "token_type_ids")
    embedded = g("Add", g("Add", words, kinds), g.external(tokens, width))
    hidden = g("LayerNormalization", embedded, gain, shift)
    for _ in range(size.layers):
        parts = [*(g.project(hidden, width, width) for _ in range(3)), g.external(3 * width)]
        attended = g("MultiHeadAttention", *parts, num_heads=size.heads, domain=MICROSOFT)
        hidden = add_and_normalize(hidden, g.project(attended, width, width))
        wide = g.project(hidden, width, size.feed_forward)
        wide = g("BiasGelu", wide, g.external(size.feed_forward), domain=MICROSOFT)
        hidden = add_and_normalize(hidden, g.project(wide, size.feed_forward, width))
    g("Cast", hidden, to=FLOAT, to_name="last_hidden_state")
    inputs = [tensor(name, INT64, ["batch", tokens]) for name in ("input_ids", "token_type_ids")]
    output = tensor("last_hidden_state", FLOAT, ["batch", tokens, width])
    return graph(g.nodes, inputs, [output], g.weights, OPSETS)


def write(folder):
    """Writes NAME.onnx, and NAME.bytes with the size that NAME.weights must have."""
    builders = {
        "f16_decoder": lambda g: decoder(g, Size(30, 9, 1536, 49152)),  # SmolLM2-135M
        "f16_decoder_small": lambda g: decoder(g, Size(2, 9, 64, 64)),
        "f16_encoder": lambda g: encoder(g, Size(12, 12, 3072, 30522), 128),  # BERT-base
        "f16_encoder_small": lambda g: encoder(g, Size(2, 2, 256, 6000), 16),
    }
    for name, build in builders.items():
        g = External(name)
        (folder / f"{name}.onnx").write_bytes(build(g).SerializeToString())
        (folder / f"{name}.bytes").write_text(str(g.bytes))
