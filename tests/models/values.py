"""Models that take and give each element type and each kind of value."""

from functools import partial

import numpy as np
import onnx
from onnx import TensorProto, helper

from tests.models import FLOAT, INT64, STRING, constant, graph, model, node, register, tensor

# By ortbind's names for them.
WIDE_TYPES = {
    "float32": TensorProto.FLOAT,
    "float64": TensorProto.DOUBLE,
    "float16": TensorProto.FLOAT16,
    "bfloat16": TensorProto.BFLOAT16,
    "bool": TensorProto.BOOL,
    "string": TensorProto.STRING,
    **{
        name: getattr(TensorProto, name.upper())
        for name in (f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
    },
}
FLOAT8_TYPES = ["float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz"]
ML_OPSETS = {"ai.onnx.ml": 3}


def identity_of(element: int) -> onnx.ModelProto:
    """y = x, of any rank."""
    x, y = (tensor(name, element, None) for name in "xy")
    return graph([node("Identity", "x", "y")], [x], [y])


def widening(element: int) -> onnx.ModelProto:
    """y is x as float32, as ONNX Runtime reads it."""
    x, y = tensor("x", element, None), tensor("y", FLOAT, None)
    built = graph([node("Cast", "x", "y", to=FLOAT)], [x], [y])
    if element in {TensorProto.INT2, TensorProto.UINT2}:
        built.ir_version, built.opset_import[0].version = 13, 25
    return built


def all_values(name: str, bits: int) -> bytes:
    """The float32 that numpy makes of each bit pattern of a narrow float type, in their order."""
    dtype = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name.upper()))
    patterns = np.arange(1 << bits).astype(f"u{dtype.itemsize}")
    with np.errstate(invalid="ignore"):
        return patterns.view(dtype).astype("<f4").tobytes()


def register_types() -> None:
    for name, element in WIDE_TYPES.items():
        register(f"identity_{name}.onnx", partial(identity_of, element))
    for name in ("float16", "bfloat16", "int4", "uint4", "int2", "uint2", *FLOAT8_TYPES):
        register(f"widen_{name}.onnx", partial(widening, getattr(TensorProto, name.upper())))
    widths = dict.fromkeys([*FLOAT8_TYPES, "float8e8m0"], 8)
    for name, bits in {**widths, "float16": 16, "bfloat16": 16, "float4e2m1": 4}.items():
        register(f"values_{name}.bin", partial(all_values, name, bits))


register_types()


def sequence(name: str, element: int = FLOAT) -> onnx.ValueInfoProto:
    return helper.make_tensor_sequence_value_info(name, element, None)


def map_type(key: int) -> onnx.TypeProto:
    return helper.make_map_type_proto(key, helper.make_tensor_type_proto(FLOAT, []))


def optional(name: str) -> onnx.ValueInfoProto:
    content = helper.make_tensor_type_proto(FLOAT, ["n"])
    return helper.make_value_info(name, helper.make_optional_type_proto(content))


@model
def exclaim() -> onnx.ModelProto:
    """Appends "!" to each string."""
    x, y = (tensor(name, STRING, None) for name in "xy")
    mark = helper.make_tensor("mark", STRING, [], [b"!"])
    return graph([node("StringConcat", "x mark", "y")], [x], [y], [mark])


@model
def sequence_append() -> onnx.ModelProto:
    """longer is items followed by item, and length counts items."""
    nodes = [
        node("SequenceInsert", "items item", "longer"),
        node("SequenceLength", "items", "length"),
    ]
    inputs = [sequence("items"), tensor("item", FLOAT, None)]
    return graph(nodes, inputs, [sequence("longer"), tensor("length", INT64, [])])


def zipmap(key: int, **labels: list[str] | list[int]) -> onnx.ModelProto:
    scores = helper.make_value_info("scores", helper.make_sequence_type_proto(map_type(key)))
    zipped = node("ZipMap", "x", "scores", domain="ai.onnx.ml", **labels)
    return graph([zipped], [tensor("x", FLOAT, ["n", 2])], [scores], opsets=ML_OPSETS)


@model
def zipmap_strings() -> onnx.ModelProto:
    """Each row (a, b) becomes {"cat": a, "dog": b}, as in scikit-learn's classifiers."""
    return zipmap(STRING, classlabels_strings=["cat", "dog"])


@model
def zipmap_integers() -> onnx.ModelProto:
    """Each row (a, b) becomes {10: a, 20: b}."""
    return zipmap(INT64, classlabels_int64s=[10, 20])


@model
def vectorize() -> onnx.ModelProto:
    """y holds what the map x has for "a", "b" and "c", or 0."""
    lookup = node("DictVectorizer", "x", "y", domain="ai.onnx.ml", string_vocabulary=list("abc"))
    x = helper.make_value_info("x", map_type(STRING))
    return graph([lookup], [x], [tensor("y", FLOAT, [1, 3])], opsets=ML_OPSETS)


@model
def optional_echo() -> onnx.ModelProto:
    """y = x, which is optional, and present says whether it has content."""
    nodes = [node("Identity", "x", "y"), node("OptionalHasElement", "x", "present")]
    return graph(nodes, [optional("x")], [optional("y"), tensor("present", TensorProto.BOOL, [])])


@model
def last_byte() -> onnx.ModelProto:
    """y is the last element of x, however long that is."""
    x, y = tensor("x", TensorProto.UINT8, ["n"]), tensor("y", TensorProto.UINT8, [1])
    return graph([node("Gather", "x last", "y")], [x], [y], [constant("last", [-1], np.int64)])
