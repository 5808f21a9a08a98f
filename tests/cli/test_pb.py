"""ONNX's .pb files and test_data_set folders, with the onnx package on the other side."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_array_equal
from onnx import TensorProto, helper, numpy_helper

from tests.models import FLOAT, graph, node, tensor

CASES = Path(onnx.__file__).parent / "backend/test/data"
ROWS = np.arange(6, dtype=np.float32).reshape(3, 2)
NUMBERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NUMBERS += ["float16", "float32", "float64"]


def save(cli, name, message):
    file = cli.folder / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(message if isinstance(message, bytes) else message.SerializeToString())
    return name


def run_on(cli, model, message):
    cli.succeed(*cli.on("run", model), "--input", f"x={save(cli, 'x.pb', message)}")
    return np.load(cli.out / "y.npy")


def as_numbers(array):
    return helper.make_tensor("x", helper.np_dtype_to_tensor_dtype(array.dtype), array.shape, array)


@pytest.mark.parametrize("encode", [numpy_helper.from_array, as_numbers])
@pytest.mark.parametrize("name", [*NUMBERS, "bool"])
def test_every_type_is_read_from_raw_data_and_from_its_own_field(cli, name, encode):
    limits = np.finfo(name) if "float" in name else np.iinfo("uint8" if name == "bool" else name)
    array = np.array([[limits.min, limits.max, 0], [1, 2, 100]], name)
    assert_array_equal(run_on(cli, f"identity_{name}", encode(array)), array, strict=True)


@pytest.mark.parametrize("encode", [numpy_helper.from_array, as_numbers])
@pytest.mark.parametrize("name", ["bfloat16", "float8e4m3fn", "int4", "uint4"])
def test_the_types_that_numpy_lacks_are_read(cli, name, encode):
    values = [1, 7, 0, 2, 3] if name == "uint4" else [1, -8, 0, 2, -3]
    dtype = helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name.upper()))
    for model in (f"widen_{name}", "identity_float32", "identity_int64"):
        assert run_on(cli, model, encode(np.array(values, dtype))).tolist() == values


def test_strings_scalars_and_empty_tensors_are_read(cli):
    words = numpy_helper.from_array(np.array([["é", ""]], object))
    assert run_on(cli, "exclaim", words).tolist() == [["é!", "!"]]
    for array in (np.array(2.5, np.float32), np.zeros((3, 0), np.float32)):
        assert_array_equal(run_on(cli, "identity", as_numbers(array)), array, strict=True)


def test_packed_dimensions_and_unpacked_numbers_are_read(cli):
    content = b"\x0a\x02\x01\x02" + b"\x10\x07" + b"\x38\x05\x38\x06"
    expected = numpy_helper.to_array(TensorProto.FromString(content))
    assert_array_equal(run_on(cli, "identity_int64", content), expected, strict=True)


def test_a_map_is_read(cli):
    values = numpy_helper.from_list([np.array(3, "f4"), np.array(1, "f4")])
    entries = onnx.helper.make_map("", onnx.TensorProto.STRING, [b"c", b"a"], values)
    assert run_on(cli, "vectorize", entries).tolist() == [[1, 0, 3]]


@pytest.mark.parametrize("items", [[], [ROWS, ROWS[0]]])
def test_a_sequence_is_read(cli, items):
    file = save(cli, "items.pb", numpy_helper.from_list(items))
    cli.succeed(*cli.on("run", "sequence_append"), "--input", f"items={file}", "--input=item=[7]")
    longer = json.loads((cli.out / "longer.json").read_text())
    assert longer == [*(item.tolist() for item in items), [7]]


@pytest.mark.parametrize(
    "case",
    [
        "node/test_gemm_all_attributes",
        "node/test_top_k",
        "node/test_string_concat",
        "node/test_sequence_insert_at_back",
        "node/test_identity_opt",
        "pytorch-converted/test_Conv2d",
    ],
)
def test_the_cases_of_onnx_pass(cli, case):
    words = ["run", CASES / case / "model.onnx", "--test-data", CASES / case / "test_data_set_0"]
    outputs = cli.json(*words, "--output-dir=out")["outputs"]
    assert {each["comparison"]["matches"] for each in outputs} == {True}


@pytest.mark.parametrize(("names", "y"), [(["", ""], 4), (["b", "a"], -4), (["p", "q"], 4)])
def test_a_file_goes_to_the_input_of_its_name_or_else_of_its_number(cli, names, y):
    a, b, out = (tensor(name, FLOAT, []) for name in "aby")
    for index, number in enumerate([5, 1]):
        message = numpy_helper.from_array(np.array(number, "f4"), names[index])
        save(cli, f"set/input_{index}.pb", message)
    words = cli.on("run", graph([node("Sub", "a b", "y")], [a, b], [out]))
    result = cli.succeed(*words, "--inputs-from=set")
    assert np.load(cli.out / "y.npy") == y
    assert ("by its number" in result.stderr) == (names[0] == "p")


def test_a_folder_that_does_not_fit_the_model_says_why(cli):
    words = [*cli.on("run", "linear_pair"), "--inputs-from"]
    assert "test_data_set folders in it" in cli.fail(*words, CASES / "node/test_abs")
    for index in range(2):
        save(cli, f"set/input_{index}.pb", numpy_helper.from_array(ROWS, "a"))
    assert 'two files for "a"' in cli.fail(*words, "set")
    save(cli, "set/input_10.pb", numpy_helper.from_array(ROWS))
    assert "no input for input_10.pb" in cli.fail(*words, "set")


def proto(**fields):
    return TensorProto(**{"data_type": FLOAT, **fields}).SerializeToString()


BAD_FILES = {
    "empty": (b"", "it is empty"),
    "truncated": (numpy_helper.from_array(ROWS).SerializeToString()[:-1], "ends inside a field"),
    "terabytes promised": (proto(dims=[2**40]), "needs 4398046511104 bytes, and it has 0"),
    "size overflows": (proto(dims=[2**62, 4]), "too large"),
    "negative size": (proto(dims=[-1]), "negative size"),
    "too many axes": (proto(dims=[1] * 65), "too many dimensions"),
    "too many numbers": (proto(dims=[1], float_data=[1, 2]), "needs 4 bytes, and it has 8"),
    "wrong field": (proto(dims=[1], int32_data=[1]), "needs 4 bytes, and it has 0"),
    "two kinds of data": (proto(dims=[2], float_data=[1], raw_data=bytes(4)), "as well as"),
    "out of range": (proto(data_type=TensorProto.INT8, int32_data=[128]), "128 does not fit"),
    "unknown type": (proto(data_type=99), "99, is unknown"),
    "external": (proto(data_location=TensorProto.EXTERNAL), "in another file"),
    "a sequence": (numpy_helper.from_list([ROWS]).SerializeToString(), "no TensorProto"),
    "a model": (helper.make_model(onnx.GraphProto(), producer_name="a"), "no TensorProto"),
    "text": (b"1,2,3\n4,5,6\n", "no TensorProto"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_named_with_its_fault(cli, case):
    content, cause = BAD_FILES[case]
    message = cli.fail(*cli.on("run", "identity"), "--input", f"x={save(cli, 'x.pb', content)}")
    assert "x.pb" in message
    assert cause in message


def test_a_tensor_does_not_pass_for_an_empty_optional(cli):
    file = save(cli, "x.pb", numpy_helper.from_array(np.array(1, "f4")))
    assert "no OptionalProto" in cli.fail(*cli.on("run", "optional_echo"), "--input", f"x={file}")
