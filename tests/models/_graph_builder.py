"""Builds graphs as expressions, for models too large to name every value."""

import zlib

import numpy as np

from tests.models import constant, node


class GraphBuilder:
    """Collects nodes and weights. `g("Add", a, b)` adds a node and gives its output's name."""

    def __init__(self, dtype=np.float32, prefix=""):
        self.dtype = dtype
        self.prefix = prefix
        self.nodes = []
        self.weights = []

    def __call__(self, operator, *inputs, to_name=None, **attributes):
        """An input that is not a name becomes an int64 constant."""
        names = [each if isinstance(each, str) else self.fixed(each, np.int64) for each in inputs]
        output = to_name or f"{self.prefix}{operator}_{len(self.nodes)}"
        self.nodes.append(node(operator, names, [output], **attributes))
        return output

    def fixed(self, values, dtype=None):
        name = f"{self.prefix}constant_{len(self.weights)}"
        self.weights.append(constant(name, values, dtype or self.dtype))
        return name

    def random(self, seed, *shape, scale=1.0):
        """Weights that are the same in every model which uses this seed, a string."""
        generator = np.random.default_rng(zlib.crc32(seed.encode()))
        return self.fixed(scale * generator.standard_normal(shape))

    def extent(self, value, axis):
        """The size of an axis, as a scalar."""
        return self("Gather", self("Shape", value), axis)

    def gate(self, value):
        """Passes a float32 value through the operator that C++ tests can block or fail."""
        return self("Gate", value, domain="ortbind.test")
