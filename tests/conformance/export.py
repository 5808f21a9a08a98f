"""Writes the cases into the folder given as the argument, with what Python makes of each.

NAME.expected holds the outputs that a binding must give, and verdicts.tsv has a line for each case,
of its name, a verdict and a cause.
"""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as state

from tests.conformance import values

DATA = Path(onnx.__file__).parent / "backend/test/data"
RANDOM_OPERATORS = {"Bernoulli", "RandomUniformLike"}
REFUSALS = (
    state.Fail,
    state.InvalidArgument,
    state.InvalidGraph,
    state.NotImplemented,
    state.RuntimeException,
)

# Verdicts. A binding must pass the first two, and do as Python's does for the next two.
PASSES = "passes"
BEYOND_PYTHON = "beyond Python"
DIFFERS = "differs"
REFUSED = "refused"
RANDOM = "random"

CAUSES = {
    r"Opset \d+ is under development|Current official support": "an opset newer than it supports",
    r"Unsupported model IR version": "an IR version newer than it supports",
    r"NOT_IMPLEMENTED|Could not find an implementation": "no kernel for an operator or type",
    r"is not a registered function/op|No Op registered": "an operator that it does not know",
    r"locale": "a locale that is not installed",
}


def read_value(file, declared):
    data = file.read_bytes()
    if declared.HasField("sequence_type"):
        element = declared.sequence_type.elem_type.tensor_type.elem_type
        return values.Sequence(numpy_helper.to_list(onnx.SequenceProto.FromString(data)), element)
    if declared.HasField("optional_type"):
        return values.Optional(numpy_helper.to_optional(onnx.OptionalProto.FromString(data)))
    return numpy_helper.to_array(onnx.TensorProto.FromString(data))


def read_values(folder, role, ports):
    files = (folder / f"test_data_set_0/{role}_{index}.pb" for index in range(len(ports)))
    pairs = zip(ports, files, strict=True)
    return {port.name: read_value(file, port.type) for port, file in pairs if file.exists()}


def run_plainly(session, inputs):
    """As Python's users do."""
    unwrapped = {n: v.content if isinstance(v, values.Optional) else v for n, v in inputs.items()}
    feed = {n: list(v) if isinstance(v, list) else v for n, v in unwrapped.items()}
    return session.run(None, feed)


def run_on_bytes(session, inputs):
    """Past Python's conversions, for types that it cannot feed or read."""
    feed = {}
    for name, array in inputs.items():
        data = values.raw_bytes(array)
        shape, element = list(array.shape), values.element_type(array)
        feed[name] = onnxruntime.OrtValue.ortvalue_from_shape_and_type(shape, element)
        assert feed[name].tensor_size_in_bytes() == len(data)
        ctypes.memmove(feed[name].data_ptr(), data, len(data))
    outputs = []
    for value in session.run_with_ort_values(None, feed):
        data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
        outputs.append(values.from_raw_bytes(value.element_type(), value.shape(), data))
    return outputs


def cause_of(error):
    known = (cause for pattern, cause in CAUSES.items() if re.search(pattern, str(error)))
    return next(known, "a model or input that it takes for invalid")


def try_in_python(model, inputs, expected):
    """The verdict, its cause, and the outputs that a binding must give."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except REFUSALS as error:
        return REFUSED, cause_of(error), []
    everything = [*inputs.values(), *expected]
    unusual = any(isinstance(v, np.ndarray) and v.dtype.isbuiltin == 2 for v in everything)
    try:
        outputs = run_on_bytes(session, inputs) if unusual else run_plainly(session, inputs)
    except REFUSALS as error:
        return REFUSED, cause_of(error), []
    if values.first_difference(outputs, expected):
        held = [values.Optional(None) if each is None else each for each in outputs]
        return DIFFERS, "other results than ONNX expects", held
    return BEYOND_PYTHON if unusual else PASSES, "", expected


def export(case, folder):
    name = f"{case.parent.name}.{case.name}"
    graph = onnx.load(case / "model.onnx").graph
    weights = {initializer.name for initializer in graph.initializer}
    inputs = read_values(case, "input", [p for p in graph.input if p.name not in weights])
    expected = list(read_values(case, "output", graph.output).values())
    if RANDOM_OPERATORS & {node.op_type for node in graph.node}:
        verdict, cause, outputs = RANDOM, "random numbers", []
    else:
        verdict, cause, outputs = try_in_python(case / "model.onnx", inputs, expected)
    lines = [str(case / "model.onnx"), *(f"{n}\t{values.to_text(v)}" for n, v in inputs.items())]
    (folder / f"{name}.inputs").write_text("\n".join(lines) + "\n")
    (folder / f"{name}.expected").write_text("".join(f"{values.to_text(v)}\n" for v in outputs))
    return f"{name}\t{verdict}\t{cause}\n"


def main(folder):
    onnxruntime.set_default_logger_severity(4)
    cases = sorted(model.parent for model in DATA.glob("*/*/model.onnx"))
    (folder / "verdicts.tsv").write_text("".join(export(case, folder) for case in cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
