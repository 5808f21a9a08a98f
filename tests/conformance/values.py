"""Values as arrays, lists and `Optional`s: their text, and when two count as equal."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper


@dataclass(frozen=True)
class Optional:
    content: object


class Sequence(list):
    """A list that knows the type of its items even when it has none."""

    def __init__(self, items, element=TensorProto.FLOAT):
        super().__init__(items)
        self.element = element


def element_type(array):
    if array.dtype.kind in "OU":
        return TensorProto.STRING
    return helper.np_dtype_to_tensor_dtype(array.dtype)


def raw_bytes(array):
    return numpy_helper.from_array(array).raw_data


def from_raw_bytes(element, shape, data):
    return numpy_helper.to_array(TensorProto(data_type=element, dims=shape, raw_data=data))


def to_text(value):
    if isinstance(value, Optional):
        return "optional 0" if value.content is None else f"optional 1 {to_text(value.content)}"
    if isinstance(value, list):
        element = getattr(value, "element", TensorProto.FLOAT)
        return " ".join([f"sequence {element} {len(value)}", *map(to_text, value)])
    element = element_type(value)
    if element == TensorProto.STRING:
        data = [text.encode() for text in value.flat]
    else:
        data = [raw_bytes(value)]
    words = ["tensor", element, value.ndim, *value.shape, *(f"x{each.hex()}" for each in data)]
    return " ".join(map(str, words))


def from_text(text):
    return _read(iter(text.split()))


def _read(words):
    kind = next(words)
    if kind == "optional":
        return Optional(_read(words) if int(next(words)) else None)
    element, count = int(next(words)), int(next(words))
    if kind == "sequence":
        return Sequence([_read(words) for _ in range(count)], element)
    shape = [int(next(words)) for _ in range(count)]
    if element != TensorProto.STRING:
        return from_raw_bytes(element, shape, bytes.fromhex(next(words)[1:]))
    texts = [bytes.fromhex(next(words)[1:]).decode() for _ in range(int(np.prod(shape)))]
    return np.array(texts, dtype=object).reshape(shape)


def difference(actual, expected):
    """How two values differ by more than ONNX's own test runner allows, or None."""
    # Python's binding gives an optional as its content.
    actual, expected = (v.content if isinstance(v, Optional) else v for v in (actual, expected))
    if expected is None or actual is None:
        return None if actual is expected else "one of two optionals is empty"
    if isinstance(expected, list) != isinstance(actual, list):
        return "a sequence and a tensor"
    if isinstance(expected, list):
        if len(actual) != len(expected):
            return f"{len(actual)} items, not {len(expected)}"
        return next(filter(None, map(difference, actual, expected)), None)
    if (element_type(actual), actual.shape) != (element_type(expected), expected.shape):
        return f"{actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}"
    if "float" in expected.dtype.name:
        relative = 2**-6 if expected.dtype.name == "bfloat16" else 1e-3
        wide = (array.astype(np.float64) for array in (actual, expected))
        same = np.isclose(*wide, rtol=relative, atol=1e-7, equal_nan=True)
    else:
        same = np.asarray(actual == expected)
    return None if same.all() else f"{same.size - same.sum()} of {same.size} elements differ"


def first_difference(actual, expected):
    """The same for all the outputs of a run."""
    return difference(list(actual), list(expected))
