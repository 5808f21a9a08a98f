"""Inputs that are typed on the command line."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.models import INT64, graph, node, tensor


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("16000", "int64", 16000),
        ("16e3", "int32", 16000),
        ("[-9223372036854775808, 9007199254740993, 1.0]", "int64", [-(2**63), 2**53 + 1, 1]),
        ("18446744073709551615", "uint64", 2**64 - 1),
        ("[[0.1, 2], [-3, 4e5]]", "float32", [[0.1, 2], [-3, 4e5]]),
        ('["NaN", "-Infinity", 0.1]', "float64", [np.nan, -np.inf, 0.1]),
        ("[true, false, 1]", "bool", [True, False, True]),
        ("[[], []]", "float16", [[], []]),
        ('["é", "NaN"]', "string", ["é", "NaN"]),
    ],
)
def test_a_literal_gets_the_type_of_its_input(cli, text, name, expected):
    result = cli.succeed(*cli.on("run", f"identity_{name}"), "--input", f"x={text}")
    assert result.stderr == ""
    expected = np.array(expected, None if name == "string" else name)
    assert_array_equal(np.load(cli.out / "y.npy"), expected, strict=True)


def test_a_single_number_fills_an_input_of_one_element(cli):
    x, y = (tensor(name, INT64, [1, 1]) for name in "xy")
    cli.succeed(*cli.on("run", graph([node("Neg", "x", "y")], [x], [y])), "--input=x=5")
    assert np.load(cli.out / "y.npy").tolist() == [[-5]]


def test_a_file_wins_over_a_literal_of_its_name(cli):
    with (cli.folder / "1").open("wb") as file:
        np.save(file, np.float32(2))
    cli.succeed(*cli.on("run", "identity"), "--input=x=1")
    assert np.load(cli.out / "y.npy") == 2


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("0.5", "int64", "0.5 is not an integer"),
        ("300", "int8", "300"),
        ("-1", "uint64", "-1 is not an integer"),
        ("9223372036854775808", "int64", "not an integer"),
        ("-9223372036854775809", "int64", "not an integer"),
        ("9007199254740993.0", "int64", "not an integer"),
        ("1e39", "float32", "float32"),
        ("[[1], [2, 3]]", "float32", "differ in length"),
        ("[1, [2]]", "float32", "differ in length or depth"),
        pytest.param("[" * 50_000 + "]" * 50_000, "float32", "too deeply", id="deep"),
        ("[null]", "float32", "no null"),
        ('"1"', "float32", "not a number"),
        ("1", "string", "double quotes"),
        ("hello", "string", "a literal is JSON"),
        ("0,5", "float32", "a literal is JSON"),
    ],
)
def test_a_bad_literal_says_why(cli, text, name, cause):
    assert cause in cli.fail(*cli.on("run", f"identity_{name}"), "--input", f"x={text}")
