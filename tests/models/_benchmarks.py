"""The models of `./dev bench`, written into the folder given as the argument.

They are not registered, because the tests have no use for them and one is 45 MB.
"""

import sys
from pathlib import Path

import numpy as np

from tests.models import FLOAT, constant, graph, node, tensor
from tests.models.decoders import Size, concat_attention, decoder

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


def main(folder):
    heavy = Size(layers=12, heads=8, head=64, positions=4096)
    built = {
        "one_node": negations([""]),
        "many_ports": negations(range(48)),
        "widening": widening(),
        "narrowing": narrowing(),
        "cache_heavy": decoder(concat_attention, size=heavy),
    }
    for name, model in built.items():
        (folder / f"{name}.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
