"""Small ONNX models for the tests, described in code. Every module here may register some:

    @model
    def negate():
        x, y = (tensor(name, FLOAT, ["n"]) for name in "xy")
        return graph([node("Neg", "x", "y")], [x], [y])

`python -m tests.models FOLDER` writes that one as FOLDER/negate.onnx.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# ONNX Runtime 1.23, the oldest that we support, loads up to IR version 11 and opset 23.
IR_VERSION = 10
OPSET = 21

FLOAT = onnx.TensorProto.FLOAT
FLOAT16 = onnx.TensorProto.FLOAT16
INT32 = onnx.TensorProto.INT32
INT64 = onnx.TensorProto.INT64
BOOL = onnx.TensorProto.BOOL
STRING = onnx.TensorProto.STRING

Builder = Callable[[], onnx.ModelProto | bytes]
BUILDERS: dict[str, Builder] = {}


def register(file: str, builder: Builder) -> None:
    """Registers the builder of a file. Bytes are written as they are: broken models, weights."""
    if file in BUILDERS:
        raise ValueError(f"two builders write {file}")
    BUILDERS[file] = builder


def model(builder: Builder) -> Builder:
    """Registers a function as the builder of the model of its name."""
    register(f"{builder.__name__}.onnx", builder)
    return builder


def tensor(
    name: str, element: int, shape: Sequence[int | str | None] | None
) -> onnx.ValueInfoProto:
    """An input or output. A string is a symbolic dimension; no shape is an unknown rank."""
    return helper.make_tensor_value_info(name, element, shape)


def constant(name: str, values: Any, dtype: Any = None) -> onnx.TensorProto:
    """An initializer from anything that numpy makes an array of."""
    return numpy_helper.from_array(np.asarray(values, dtype=dtype), name)


def node(
    operator: str, inputs: str | Sequence[str], outputs: str | Sequence[str], **attributes: Any
) -> onnx.NodeProto:
    """A node. Names are a list, or one string with spaces between them."""
    return helper.make_node(operator, _names(inputs), _names(outputs), **attributes)


def graph(
    nodes: Sequence[onnx.NodeProto],
    inputs: Sequence[onnx.ValueInfoProto],
    outputs: Sequence[onnx.ValueInfoProto],
    initializers: Sequence[onnx.TensorProto] = (),
    opsets: Mapping[str, int] | None = None,
) -> onnx.ModelProto:
    """A model. `opsets` adds domains, or changes the version of the default one, named ""."""
    versions = {"": OPSET, **(opsets or {})}
    return helper.make_model(
        helper.make_graph(nodes, "test", inputs, outputs, initializers),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid(domain, number) for domain, number in versions.items()],
    )


def _names(names: str | Sequence[str]) -> list[str]:
    return names.split() if isinstance(names, str) else list(names)
