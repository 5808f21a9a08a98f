"""As much of the C ABI as the tests here need, through ctypes."""

import ctypes
import os
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_int32, c_int64, c_void_p
from pathlib import Path

import numpy as np

BYTES = 0
FLOAT32 = 1
LIVE_OBJECTS = 4
DEVICE_UNAVAILABLE = 9

library = ctypes.CDLL(os.environ["ORTBIND_LIBRARY"])
library.ortbind_error_get_message.restype = c_char_p
library.ortbind_strings_get_data.restype = c_char_p


class Error(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def call(name, *arguments):
    """Calls ortbind_NAME. Python's integers go as int64_t."""
    function = getattr(library, f"ortbind_{name}")
    function.restype = c_void_p
    error = c_void_p(function(*map(_argument, arguments)))
    if error:
        code = library.ortbind_error_get_code(error)
        message = library.ortbind_error_get_message(error).decode()
        library.ortbind_error_free(error)
        raise Error(code, message)


def get(name, *arguments, kind=c_int64):
    result = kind()
    call(name, *arguments, byref(result))
    return result.value


def pairs(name, *arguments):
    strings = c_void_p(get(name, *arguments, kind=c_void_p))
    count = library.ortbind_strings_get_count(strings)
    texts = [library.ortbind_strings_get_data(strings, c_int64(i)).decode() for i in range(count)]
    library.ortbind_strings_free(strings)
    return list(zip(texts[::2], texts[1::2], strict=True))


def options(given):
    texts = [str(text).encode() for pair in given.items() for text in pair]
    return (c_char_p * len(texts))(*texts), len(given)


def describe(tensor):
    """The element type, shape, flags and memory of a tensor."""
    element, flags, rank, memory = c_int32(), c_int32(), c_int64(), c_char_p()
    shape = (c_int64 * 64)()
    outs = byref(element), shape, byref(rank), None, byref(flags), byref(memory)
    call("tensor_describe", tensor, *outs)
    return element.value, tuple(shape[: rank.value]), flags.value, memory.value.decode()


def read(tensor, dtype=np.float32):
    array = np.empty(describe(tensor)[1], dtype)
    call("tensor_read", tensor, -1, BYTES, 0, c_void_p(array.ctypes.data), array.nbytes)
    return array


def write(tensor, array):
    call("tensor_write", tensor, BYTES, 0, c_void_p(array.ctypes.data), array.nbytes)


class Objects(ExitStack):
    """Makes objects, and closes them at the end."""

    def own(self, noun, handle):
        self.callback(call, f"{noun}_close", handle)
        return handle

    def memory(self, name):
        return self.own("memory", get("memory_open", name))

    def allocate(self, shape, memory="cpu", element=FLOAT32):
        extents = (c_int64 * len(shape))(*shape)
        made = get("tensor_allocate", self.memory(memory), element, extents, len(shape))
        return self.own("value", made)

    def tensor(self, values, memory="cpu"):
        array = np.array(values, np.float32)
        tensor = self.allocate(array.shape, memory)
        write(tensor, array)
        return tensor

    def session(self, model, given):
        path = Path(os.environ["ORTBIND_TEST_MODELS"], f"{model}.onnx")
        return self.own("session", get("session_open", path, *options(given)))

    def binding(self, model, given):
        return self.own("binding", get("binding_create", self.session(model, given), None, 0))

    def output(self, binding, name):
        value = c_int64()
        call("binding_get_output", binding, name, byref(value), None)
        return self.own("value", value.value)


def _argument(value):
    if isinstance(value, str | Path):
        return str(value).encode()
    return c_int64(value) if isinstance(value, int) else value
