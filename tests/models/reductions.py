"""Models whose output is their input, so that a test chooses what is reduced."""

from collections.abc import Sequence
from functools import partial

import onnx

from tests.models import FLOAT, FLOAT16, INT64, constant, graph, model, node, register, tensor

Shape = Sequence[int | str | None]
TOKENS = ("batch", "sequence")
OPSETS = (7, 9, 10, 11, 12, 13, 17, 18, 21, 23)


def echo(
    element: int = FLOAT,
    opset: int = 17,
    shape: Shape = (*TOKENS, "width"),
    mask: tuple[str, Shape] | None = ("attention_mask", TOKENS),
) -> onnx.ModelProto:
    """hidden = x, computed on the device. It does not read its mask."""
    inputs = [tensor("x", element, shape)]
    if mask:
        inputs.append(tensor(mask[0], INT64, mask[1]))
    nodes = [node("Neg", "x", "negated"), node("Neg", "negated", "hidden")]
    built = graph(nodes, inputs, [tensor("hidden", element, shape)], opsets={"": opset})
    if opset < 9:
        built.ir_version = 3
    return built


for each in OPSETS:
    register(f"echo_opset_{each}.onnx", partial(echo, opset=each))
for name, settings in {
    "echo": {},
    "echo_f16": {"element": FLOAT16},
    "echo_f64": {"element": onnx.TensorProto.DOUBLE},
    "echo_unmasked": {"mask": None},
    "echo_other_mask": {"mask": ("input_mask", TOKENS)},
    "echo_time_major": {"shape": ("sequence", "batch", "width")},
    "echo_all_time_major": {
        "shape": ("sequence", "batch", "width"),
        "mask": ("attention_mask", TOKENS[::-1]),
    },
    "echo_channels_first": {"shape": (None, 2, None), "mask": None},
    "echo_batch_last": {"shape": (2, "batch"), "mask": None},
    "echo_heads": {"shape": (*TOKENS, 2, 2)},
}.items():
    register(f"{name}.onnx", partial(echo, **settings))


@model
def echo_transposed() -> onnx.ModelProto:
    """hidden is x with its first two axes swapped, neither of which has a name."""
    x, hidden = (tensor(name, FLOAT, [None, None, 1]) for name in ("x", "hidden"))
    return graph([node("Transpose", "x", "hidden", perm=[1, 0, 2])], [x], [hidden])


@model
def echo_odd_outputs() -> onnx.ModelProto:
    """x again as "scores (raw, 0)", as a sequence, and with no declared rank."""
    odd = "scores (raw, 0)"
    nodes = [
        node("Identity", "x", [odd]),
        node("SequenceConstruct", "x", "sequence"),
        node("Reshape", "x shape", "shapeless"),
    ]
    outputs = [
        tensor(odd, FLOAT, ["batch", 2]),
        onnx.helper.make_tensor_sequence_value_info("sequence", FLOAT, None),
        tensor("shapeless", FLOAT, None),
    ]
    return graph(nodes, [tensor("x", FLOAT, ["batch", 2]), tensor("shape", INT64, [None])], outputs)


@model
def encoder_wide() -> onnx.ModelProto:
    """From token ids below 16 to 384 floats for each token, all equal to its id."""
    table = constant("table", [[row] * 384 for row in range(16)], "float32")
    inputs = [tensor(name, INT64, TOKENS) for name in ("input_ids", "attention_mask")]
    outputs = [tensor("last_hidden_state", FLOAT, [*TOKENS, 384])]
    return graph([node("Gather", "table input_ids", "last_hidden_state")], inputs, outputs, [table])
