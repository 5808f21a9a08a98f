"""The models of `./dev bench`, written into the folder given as the argument.

They are not registered, because the tests have no use for them and one is 45 MB.
"""

import sys
from pathlib import Path

import numpy as np

from tests.models import FLOAT, INT64, _gpu_benchmarks, constant, graph, node, tensor
from tests.models._graph_builder import GraphBuilder
from tests.models.decoders import NEW, Size, Transformer, cache_names, concat_attention, decoder

# The width of the tensor between the chained models. With 8,192 rows it is 32 MB.
WIDE = 1024


def negations(suffixes):
    """One Neg from each x to its y."""
    nodes = [node("Neg", f"x{suffix}", f"y{suffix}") for suffix in suffixes]
    ports = [[tensor(f"{letter}{each}", FLOAT, ["n"]) for each in suffixes] for letter in "xy"]
    return graph(nodes, *ports)


def widening():
    """Each row's one number times 1,024 weights. cuBLAS does it, so the simulator can."""
    weights = constant("w", np.linspace(1, 2, WIDE)[None], np.float32)
    ports = [tensor("x", FLOAT, ["n", 1])], [tensor("y", FLOAT, ["n", WIDE])]
    return graph([node("MatMul", "x w", "y")], *ports, [weights])


def narrowing():
    """The mean of each row of 1,024."""
    weights = constant("w", np.full((WIDE, 1), 1 / WIDE), np.float32)
    ports = [tensor("x", FLOAT, ["n", WIDE])], [tensor("y", FLOAT, ["n", 1])]
    return graph([node("MatMul", "x w", "y")], *ports, [weights])


def spreading():
    """What `widening` computes, as an element-wise product."""
    weights = constant("w", np.linspace(1, 2, WIDE)[None], np.float32)
    ports = [tensor("x", FLOAT, ["n", 1])], [tensor("y", FLOAT, ["n", WIDE])]
    return graph([node("Mul", "x w", "y")], *ports, [weights])


def sampling():
    """Negates every element, and gives the last of each row."""
    g = GraphBuilder()
    g("Slice", g("Neg", "x"), [WIDE - 1], [WIDE], [1], to_name="y")
    ports = [tensor("x", FLOAT, ["n", WIDE])], [tensor("y", FLOAT, ["n", 1])]
    return graph(g.nodes, *ports, g.weights)


def mlp(width):
    """Two square layers, with a ReLU between them."""
    g = GraphBuilder()

    def layer(name, value, **output):
        weights = g.random(f"{name} weights", width, width, scale=width**-0.5)
        return g("Gemm", value, weights, g.random(f"{name} bias", width, scale=0.1), **output)

    layer("second", g("Relu", layer("first", "x")), to_name="y")
    x, y = (tensor(name, FLOAT, ["batch", width]) for name in "xy")
    return graph(g.nodes, [x], [y], g.weights)


def cache_only(size):
    """A decoder that does little but grow its cache: a layer attends to its first token alone."""
    g = Transformer(size)
    inputs = [tensor(name, INT64, NEW) for name in ("input_ids", "position_ids")]
    inputs.append(tensor("attention_mask", INT64, ["batch_size", "total_sequence_length"]))
    outputs = [tensor("logits", FLOAT, [*NEW, size.width])]
    hidden = g.heads(g.embed("position_ids"))
    for layer in range(size.layers):
        for past, present in zip(*cache_names(layer), strict=True):
            g("Concat", past, hidden, axis=2, to_name=present)
            hidden = g.mix(hidden, g("Slice", present, [0], [1], [2]))
            inputs.append(tensor(past, FLOAT, size.cache("past_sequence_length")))
            outputs.append(tensor(present, FLOAT, size.cache("total_sequence_length")))
    g("Reshape", g("Transpose", hidden, perm=[0, 2, 1, 3]), [0, 0, size.width], to_name="logits")
    return graph(g.nodes, inputs, outputs, g.weights)


def main(folder):
    heavy = Size(layers=12, heads=8, head=64, positions=4096)
    built = {
        "one_node": negations([""]),
        "many_ports": negations(range(48)),
        "widening": widening(),
        "narrowing": narrowing(),
        "spreading": spreading(),
        "sampling": sampling(),
        "mlp_256": mlp(256),
        "mlp_2048": mlp(2048),
        "cache_only": cache_only(heavy),
        "cache_heavy": decoder(concat_attention, size=heavy),
    }
    for name, model in built.items():
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
    _gpu_benchmarks.write(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
