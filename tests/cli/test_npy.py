"""Reading and writing .npy files, with numpy on the other side."""

import io
import pickle
import struct
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from onnx import TensorProto

from tests.models import FLOAT, graph, node, tensor

CUBE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version=version)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode() + data


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", [*INTEGERS, "float16", "float32", "float64", "bool"])
def test_every_type_comes_back_as_numpy_would_save_it(cli, name, order):
    native = np.dtype(name)
    count = 24 * native.itemsize
    bits = np.random.default_rng(1).integers(0, 2 if name == "bool" else 256, count, np.uint8)
    array = bits.view(native).reshape(2, 3, 4)
    stored = array if order == "<" else array.byteswap().view(native.newbyteorder(">"))
    back = cli.run(f"identity_{name}", x=np.asfortranarray(stored))["y"]
    assert (back.dtype, back.shape, back.tobytes()) == (native, array.shape, array.tobytes())


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_header_version_is_read(cli, version):
    assert_array_equal(cli.run("identity", x=saved(CUBE, version))["y"], CUBE, strict=True)


@pytest.mark.parametrize("shape", [(), (0,), (1,), (2, 0, 3), (5, 1, 2, 3, 1), (300, 301)])
@pytest.mark.parametrize("order", "CF")
def test_every_shape_keeps_its_elements_in_place(cli, shape, order):
    array = np.arange(np.prod(shape), dtype=np.float32).reshape(shape, order=order)
    assert_array_equal(cli.run("identity", x=array)["y"], array, strict=True)
    assert np.load(cli.out / "y.npy", mmap_mode="r").offset % 64 == 0


@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '<f4', 'fortran_order': False, 'shape': (1L, 2L), }",
        '{"shape":(1,2,),"fortran_order":True,"descr":"=f4"}\n',
    ],
)
def test_headers_of_other_writers_are_read(cli, header):
    file = with_header(header, struct.pack("<2f", 3, 4))
    assert cli.run("identity", x=file)["y"].tolist() == [[3, 4]]


def test_a_pipe_is_read_like_a_file(cli):
    (cli.folder / "x.npy").write_bytes(saved(CUBE))
    with subprocess.Popen(["cat", cli.folder / "x.npy"], stdout=subprocess.PIPE) as source:
        cli.succeed(*cli.on("run", "identity"), "--input", "x=/dev/stdin", stdin=source.stdout)
    assert_array_equal(np.load(cli.out / "y.npy"), CUBE)


def test_any_nonzero_byte_is_true(cli):
    mask = np.array([0, 1, 2, 255], np.uint8).view(bool)
    assert cli.run("identity_bool", x=mask)["y"].tobytes() == bytes([0, 1, 1, 1])


@pytest.mark.parametrize("dtype", ["<U9", ">U9"])
def test_unicode_strings_are_read_and_written(cli, dtype):
    words = np.array([["", "é", "日本語"], ["😀", "a\0b", "plain"]], dtype, order="F")
    assert cli.run("exclaim", x=words)["y"].tolist() == np.char.add(words, "!").tolist()


@pytest.mark.parametrize("odd", [b"\xff", b"\xc0\x80", b"\xed\xa0\x80", b"\xe2\x82", b"\xc3x"])
def test_strings_that_are_not_utf8_stay_bytes(cli, odd):
    assert cli.run("identity_string", x=np.array([b"a", odd]))["y"].tolist() == [b"a", odd]


@pytest.mark.parametrize(
    ("array", "name"),
    [
        (np.array([0.1, -1e30, np.inf, np.nan]), "float32"),
        (np.array([0.1, 65504.0]), "float16"),
        (np.array([-(2**31), 2**31 - 1]), "int32"),
        (np.array([0, 255], ">i8"), "uint8"),
        (np.array([0, 1]), "bool"),
        (np.array([1, 2], np.int32), "int64"),
        (np.zeros((0, 2)), "float32"),
    ],
)
def test_other_numbers_are_converted_with_a_note(cli, array, name):
    result = cli.succeed(*cli.on("run", f"identity_{name}", {"x": array}))
    assert f'input "x" was converted from {array.dtype.name} to {name}' in result.stderr
    assert_array_equal(np.load(cli.out / "y.npy"), array.astype(name), strict=True)


def test_the_right_type_gets_no_note(cli):
    assert cli.succeed(*cli.on("run", "identity", {"x": CUBE})).stderr == ""


@pytest.mark.parametrize(
    ("array", "name", "cause"),
    [
        (np.array([1, 2**31]), "int32", "2147483648"),
        (np.array([-1]), "uint8", "-1"),
        (np.array([0.5]), "int64", "0.5"),
        (np.array([1e39]), "float32", "float32"),
        (np.array(["1"]), "float32", "it holds string, and the model expects float32"),
        (np.array([1j]), "float32", "it holds complex128, and the model expects float32"),
        (np.array([1]), "string", "string"),
    ],
)
def test_a_value_that_does_not_fit_is_an_error(cli, array, name, cause):
    message = cli.fail(*cli.on("run", f"identity_{name}", {"x": array}))
    assert 'cannot use 0.npy as input "x"' in message
    assert cause in message


@pytest.mark.parametrize("element", [TensorProto.BFLOAT16, TensorProto.FLOAT8E4M3FN])
def test_a_type_that_numpy_lacks_is_widened(cli, element):
    cast = node("Cast", "x", "y", to=element)
    model = graph([cast], [tensor("x", FLOAT, [3])], [tensor("y", element, [3])])
    exact = np.array([1.5, -0.25, 448], np.float32)
    assert "written as float32" in cli.succeed(*cli.on("run", model, {"x": exact})).stderr
    assert_array_equal(np.load(cli.out / "y.npy"), exact, strict=True)


def header_with(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


BAD_FILES = {
    "empty": (b"", "it is empty"),
    "cut in the magic": (saved(CUBE)[:3], "truncated"),
    "cut in the length": (saved(CUBE)[:9], "truncated"),
    "cut in the header": (saved(CUBE)[:40], "truncated"),
    "cut in the data": (saved(CUBE)[:-1], "truncated: its data should have 96 bytes, and has 95"),
    "terabytes promised": (header_with((2**40,)), "truncated"),
    "size overflows": (header_with((2**62, 4)), "too large"),
    "negative size": (header_with((-1,)), "header is damaged"),
    "too many axes": (header_with((1,) * 65), "at most 64 dimensions"),
    "code for a shape": (header_with("exit(0)"), "header is damaged"),
    "key missing": (with_header("{'descr': '<f4'}"), "header is damaged"),
    "two arrays": (saved(CUBE) * 2, "more data than its header describes"),
    "future version": (b"\x93NUMPY\x04\x00" + saved(CUBE)[8:], "4.0"),
    "objects": (saved(np.array([{}, None])), "pickled"),
    "pickle": (pickle.dumps(CUBE), "pickled"),
    "header of gigabytes": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "header is damaged"),
    "text": (b"1,2,3\n4,5,6\n", "not a .npy file"),
    "structured": (saved(np.zeros(2, "f4,i4")), "structured array"),
    "dates": (saved(np.zeros(2, "M8[s]")), "<M8[s]"),
    "surrogate": (saved(np.array(["\ud800"])), "not valid Unicode"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_named_with_its_fault(cli, case):
    content, cause = BAD_FILES[case]
    message = cli.fail(*cli.on("run", "identity", {"x": content}))
    assert "0.npy" in message
    assert cause in message


@pytest.mark.parametrize(("file", "cause"), [("nowhere.npy", "No such file"), (".", "a folder")])
def test_a_path_that_is_no_file_is_an_error(cli, file, cause):
    assert cause in cli.fail(*cli.on("run", "identity"), "--input", f"x={file}")
