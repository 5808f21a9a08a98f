"""DLPack in both directions, with numpy as the other side."""

import ctypes
import os
import weakref
from ctypes import c_char_p, c_void_p, py_object

import numpy as np
import pytest
from onnx import helper

from tests.core.providers import abi

FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"
DTYPES = ["bool", "float16", "float32", "float64"]
DTYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DEVICE = os.environ["ORTBIND_TEST_DEVICE"]


def python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename_capsule = python_function("PyCapsule_SetName", ctypes.c_int, py_object, c_char_p)
new_capsule = python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)


def from_numpy(objects, array):
    capsule = array.__dlpack__(max_version=(1, 0))
    tensor = abi.get("tensor_import_dlpack", c_void_p(capsule_pointer(capsule, FRESH)))
    rename_capsule(capsule, USED)
    return objects.own("value", tensor)


class Export:
    """What numpy asks for a capsule."""

    def __init__(self, tensor):
        self.managed = abi.get("tensor_export_dlpack", tensor, kind=c_void_p)

    def __dlpack__(self, **_):
        return new_capsule(self.managed, FRESH, None)


def to_numpy(tensor):
    return np.from_dlpack(Export(tensor))


def onnx_type(dtype):
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_an_import_has_numpys_type_shape_and_memory(objects, dtype):
    array = np.arange(6).reshape(2, 3).astype(dtype)
    tensor = from_numpy(objects, array)
    assert abi.describe(tensor)[:2] == (onnx_type(dtype), (2, 3))
    assert abi.get("tensor_get_host_data", tensor, kind=c_void_p) == array.ctypes.data
    np.testing.assert_array_equal(abi.read(tensor, dtype), array)


@pytest.mark.parametrize("dtype", DTYPES)
def test_an_export_has_our_type_shape_and_memory(objects, dtype):
    tensor = objects.allocate((2, 3), element=onnx_type(dtype))
    array = to_numpy(tensor)
    values = np.arange(6).reshape(2, 3).astype(dtype)
    abi.write(tensor, values)
    np.testing.assert_array_equal(array, values, strict=True)
    assert array.flags.writeable


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1, 1), (2, 1, 3)])
def test_scalars_and_empty_tensors_go_there_and_back(objects, shape):
    array = np.full(shape, 7, np.float32)
    np.testing.assert_array_equal(to_numpy(from_numpy(objects, array)), array, strict=True)


def test_a_run_reads_and_writes_numpys_arrays(objects):
    x, y = np.zeros((1, 2), np.float32), np.zeros((1, 2), np.float32)
    binding = objects.binding("linear", {"device": DEVICE})
    abi.call("binding_bind_input", binding, "x", from_numpy(objects, x))
    abi.call("binding_bind_output", binding, "y", from_numpy(objects, y))
    x[:] = [1, 2]
    abi.call("binding_run", binding)
    assert y.tolist() == [[7, 10]]


def test_the_deleter_is_called_after_the_last_user(objects):
    array = np.ones((1, 2), np.float32)
    watched = weakref.ref(array)
    binding = objects.binding("linear", {"device": DEVICE})
    tensor = from_numpy(objects, array)
    abi.call("binding_bind_input", binding, "x", tensor)
    abi.call("value_close", tensor)
    del array
    abi.call("binding_run", binding)
    assert watched() is not None
    abi.call("binding_close", binding)
    assert watched() is None


def test_an_exported_result_outlives_its_handle_and_later_runs(objects):
    binding = objects.binding("linear", {"device": DEVICE})
    abi.call("binding_bind_output_memory", binding, "y", 0)
    results = []
    for step in range(4):
        abi.call("binding_bind_input", binding, "x", objects.tensor([[step, 0]]))
        abi.call("binding_run", binding)
        result = objects.output(binding, "y")
        results.append(to_numpy(result))
        abi.call("value_close", result)
    objects.close()
    assert np.concatenate(results).tolist() == [[0, 0], [1, 2], [2, 4], [3, 6]]


STRIDED = {
    "transposed": lambda a: a.T,
    "every other column": lambda a: a[:, ::2],
    "some columns": lambda a: a[:, :2],
    "reversed": lambda a: a[::-1],
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
}


@pytest.mark.parametrize("view", STRIDED)
def test_a_strided_array_is_refused_and_stays_numpys(objects, view):
    array = STRIDED[view](np.arange(12, dtype=np.float32).reshape(3, 4))
    watched = weakref.ref(array)
    with pytest.raises(abi.Error, match="strides"):
        from_numpy(objects, array)
    assert watched() is array
    del array
    assert watched() is None


def test_a_view_that_is_row_major_is_taken_where_it_starts(objects):
    array = np.arange(12, dtype=np.float32).reshape(3, 4)
    for view in (array[1:], array[::2][1:], array[1][:, None], array[1:2, 1:3]):
        np.testing.assert_array_equal(abi.read(from_numpy(objects, view)), view, strict=True)


def test_a_type_that_onnx_runtime_lacks_is_refused(objects):
    with pytest.raises(abi.Error, match="complex64"):
        from_numpy(objects, np.zeros(2, np.complex64))


def test_a_misaligned_array_is_refused(objects):
    with pytest.raises(abi.Error, match="align"):
        from_numpy(objects, np.zeros(9, np.uint8)[1:].view(np.float32))


def test_a_read_only_array_is_an_input_only_and_stays_read_only(objects):
    array = np.array([[1, 2]], np.float32)
    array.flags.writeable = False
    tensor = from_numpy(objects, array)
    binding = objects.binding("linear", {"device": DEVICE})
    with pytest.raises(abi.Error, match="read-only"):
        abi.write(tensor, np.zeros(2, np.float32))
    with pytest.raises(abi.Error, match="read-only"):
        abi.call("binding_bind_output", binding, "y", tensor)
    abi.call("binding_bind_input", binding, "x", tensor)
    abi.call("binding_run", binding)
    assert abi.read(objects.output(binding, "y")).tolist() == [[7, 10]]
    assert not to_numpy(tensor).flags.writeable


def test_strings_are_not_exported(objects):
    with pytest.raises(abi.Error, match="string"):
        to_numpy(objects.allocate((2,), element=onnx_type(object)))


if DEVICE.startswith("cuda"):

    def test_numpy_reads_pinned_memory_and_refuses_a_gpus(objects):
        assert to_numpy(objects.tensor([1, 2], "cuda-pinned")).tolist() == [1, 2]
        export = Export(objects.tensor([1, 2], DEVICE))
        with pytest.raises((BufferError, RuntimeError), match="device"):
            np.from_dlpack(export)
        objects.own("value", abi.get("tensor_import_dlpack", c_void_p(export.managed)))
