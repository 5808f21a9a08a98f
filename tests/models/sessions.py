"""Models for the features of sessions, and files that are no models."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tests.models import FLOAT, constant, graph, model, node, register, tensor
from tests.models.basic import WEIGHTS, linear, rows


@model
def described() -> onnx.ModelProto:
    """linear, with every piece of metadata and a denotation on its free dimension."""
    built = linear()
    built.producer_name = "the tests"
    built.domain = "dev.ortbind"
    built.model_version = 7
    built.doc_string = "A model that describes itself"
    built.graph.name = "described"
    built.graph.doc_string = "One product"
    onnx.helper.set_model_props(built, {"licence": "none", "größe": "小"})
    built.graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    return built


@model
def overridable() -> onnx.ModelProto:
    """linear, whose weights w may be bound."""
    return graph([node("MatMul", "x w", "y")], rows("x") + rows("w", 2), rows("y"), [WEIGHTS])


@model
def foldable() -> onnx.ModelProto:
    """linear, with a Transpose of constants that the optimiser removes."""
    nodes = [node("Transpose", "transposed", "w"), node("MatMul", "x w", "y")]
    return graph(nodes, rows("x"), rows("y"), [constant("transposed", [[1, 3], [2, 4]], "f4")])


def with_external_weights() -> onnx.ModelProto:
    """linear, with its weights in weights.bin beside it."""
    built = linear()
    weights = built.graph.initializer[0]
    onnx.external_data_helper.set_external_data(weights, "weights.bin")
    weights.ClearField("raw_data")
    return built


register("external/linear.onnx", with_external_weights)
register("external/weights.bin", lambda: bytes(WEIGHTS.raw_data))
register("missing_weights.onnx", with_external_weights)


@model
def lora() -> onnx.ModelProto:
    """y = xw + x lora_a lora_b, where the last two are empty until an adapter replaces them."""
    nodes = [
        node("MatMul", "x w", "base"),
        node("MatMul", "x lora_a", "narrow"),
        node("MatMul", "narrow lora_b", "change"),
        node("Add", "base change", "y"),
    ]
    inputs = [*rows("x"), tensor("lora_a", FLOAT, [2, "r"]), tensor("lora_b", FLOAT, ["r", 2])]
    empty = [constant("lora_a", np.zeros((2, 0)), "f4"), constant("lora_b", np.zeros((0, 2)), "f4")]
    return graph(nodes, inputs, rows("y"), [WEIGHTS, *empty])


def adapter() -> bytes:
    """Makes lora add 10(a + b) to the first column and 100(a + b) to the second."""
    arrays = {"lora_a": np.ones((2, 1), "f4"), "lora_b": np.array([[10, 100]], "f4")}
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(each) for name, each in arrays.items()}
    writer = onnxruntime.AdapterFormat()
    writer.set_parameters(values)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "adapter")
        writer.export_adapter(str(file))
        return file.read_bytes()


register("lora.onnx_adapter", adapter)


@model
def truncated() -> bytes:
    whole: bytes = linear().SerializeToString()
    return whole[: len(whole) // 2]


@model
def not_onnx() -> bytes:
    return b"<html><body>404 Not Found</body></html>\n"


@model
def empty() -> bytes:
    return b""


@model
def unknown_operator() -> onnx.ModelProto:
    return graph([node("Frobnicate", "x", "y")], rows("x"), rows("y"))
