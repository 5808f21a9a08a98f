"""Comparing outputs with expected ones."""

import json

import numpy as np
import pytest
from onnx import numpy_helper

from tests.models import FLOAT, graph, node, tensor

ROWS = np.arange(6, dtype=np.float32).reshape(3, 2)


def outcome(cli, *words):
    """The comparison of each output, after checking that the exit status agrees with them."""
    result = cli.attempt(*words, "--json")
    assert result.stdout, result.stderr
    found = {each["name"]: each["comparison"] for each in json.loads(result.stdout)["outputs"]}
    assert result.returncode == any(each and not each["matches"] for each in found.values())
    return found


def compare(cli, got, expected, *flags):
    name = "string" if got.dtype.kind == "U" else got.dtype.name
    np.save(cli.folder / "y.npy", expected)
    words = cli.on("run", f"identity_{name}", {"x": got})
    return outcome(cli, *words, "--expect=y=y.npy", *flags)["y"]


@pytest.mark.parametrize("tolerances", [{}, {"rtol": 0.01, "atol": 0}, {"rtol": 0, "atol": 1e-3}])
def test_floats_differ_exactly_where_numpy_says(cli, tolerances):
    random = np.random.default_rng(1)
    expected = random.normal(size=(300, 301)) * 10.0 ** random.integers(-4, 3, (300, 301))
    got = (expected + random.normal(size=expected.shape) * 1e-3).astype(np.float32)
    flags = [f"--{name}={value}" for name, value in tolerances.items()]
    close = np.isclose(got, expected, **{"rtol": 1e-3, "atol": 1e-5, **tolerances})
    found = compare(cli, got, expected, *flags)
    assert (found["elements"], found["differing"]) == (got.size, np.sum(~close))
    assert found["max_error"] == np.max(abs(got - expected))
    assert f"at {np.argwhere(~close)[0].tolist()} " in found["reason"]


def test_nan_and_the_infinities_match_only_themselves(cli):
    values = np.float32([np.nan, np.inf, -np.inf, 1])
    got, expected = (array.ravel() for array in np.meshgrid(values, values))
    found = compare(cli, got, expected, "--rtol=10")
    assert (found["differing"], found["max_error"]) == (12, "Infinity")
    assert compare(cli, values, values, "--rtol=0", "--atol=0")["matches"]


@pytest.mark.parametrize(
    ("got", "expected", "reason"),
    [
        (np.int32([1, 2]), np.float64([1, 2]), ""),
        (np.array([True]), np.array([1]), ""),
        (np.int64([2**60]), np.int64([2**60 + 1]), f"at [0] got {2**60}, expected {2**60 + 1}"),
        (np.uint64(2**64 - 1), np.uint64(0), f"at [] got {2**64 - 1}, expected 0"),
        (np.int64([1]), np.float64([1.0001]), "got int64, expected numbers that it cannot hold"),
        (np.array(["a", "b"]), np.array(["a", "c"]), 'at [1] got "b", expected "c"'),
        (np.array(["1"]), np.array([1]), "got string[1], expected int64[1]"),
        (ROWS, ROWS.reshape(2, 3), "got float32[3, 2], expected float32[2, 3]"),
        (ROWS[:0], ROWS[:0, :1], "got float32[0, 2], expected float32[0, 1]"),
    ],
)
def test_all_but_floats_must_be_equal(cli, got, expected, reason):
    assert compare(cli, got, expected, "--atol=5")["reason"] == reason


def test_a_difference_is_shown_and_the_outputs_are_still_written(cli):
    result = cli.attempt(*cli.on("run", "linear"), "--input=x=[[1,2]]", "--expect=y=[[7,10.5]]")
    assert result.returncode == 1
    assert "differs in 1 of 2, by at most 0.5: at [0, 1] got 10, expected 10.5" in result.stdout
    assert 'not as expected: "y"' in result.stderr
    assert np.load(cli.out / "y.npy").tolist() == [[7, 10]]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([{10: 0, 20: 1}, {20: 3, 10: 2}], ""),
        ([{10: 0, 20: 1}, {10: 2, 20: 4}], "item 1: values: at [1] got 3, expected 4"),
        ([{10: 0, 30: 1}, {10: 2, 20: 3}], "item 0: keys: at [1] got 20, expected 30"),
        ([{10: 0, 20: 1}], "got 2 items, expected 1"),
    ],
)
def test_sequences_and_maps_are_compared_part_by_part(cli, rows, reason):
    maps = [{np.int64(key): np.array(value, "f4") for key, value in row.items()} for row in rows]
    (cli.folder / "scores.pb").write_bytes(numpy_helper.from_list(maps).SerializeToString())
    words = cli.on("run", "zipmap_integers", {"x": ROWS[:2]})
    assert outcome(cli, *words, "--expect=scores=scores.pb")["scores"]["reason"] == reason


def test_an_empty_optional_matches_no_tensor(cli):
    found = outcome(cli, *cli.on("run", "optional_echo"), "--expect=y=[1]")
    assert (found["y"]["reason"], found["present"]) == ("got nothing, expected a tensor", None)


def test_the_folder_of_one_run_is_what_another_expects(cli):
    names = ["/head/Neg_output_0", "y"]
    nodes = [node("Neg", "x", [name]) for name in names]
    model = graph(nodes, [tensor("x", FLOAT, [])], [tensor(name, FLOAT, []) for name in names])
    words = cli.on("run", model)
    cli.succeed(*words, "--input=x=1")
    assert "another one" in cli.fail(*words, "--input=x=2", "--expect-from=./out", status=2)
    cli.out.rename(cli.folder / "before")
    for x in (1, 2):
        found = outcome(cli, *words, f"--input=x={x}", "--expect-from=before")
        assert [found[name]["matches"] for name in names] == [x == 1] * 2


def test_one_archive_can_hold_inputs_and_outputs(cli):
    np.savez(cli.folder / "case.npz", x=np.float32([[1, 2]]), y=[[7, 10]])
    result = cli.succeed(*cli.on("run", "linear"), "--test-data=case.npz")
    assert ("matches exactly" in result.stdout, result.stderr) == (True, "")


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--expect=z=1", 1, 'no output "z"; its outputs are: y, shape'),
        ("--expect-from=typo.npz", 1, '"Y" is no output of the model'),
        ("--expect-from=inputs.npz", 1, "it has no output of the model"),
        ("--expect-from=.", 1, "no output of the model"),
        ("--expect-from=y.npz --output=shape", 1, "none of the outputs"),
        ("--expect=y=1 --output=shape", 2, "leaves out"),
        ("--expect=y=1 --expect=y=1", 2, "given twice"),
        ("--expect-from=y.npz --test-data=y.npz", 2, "takes the place"),
        ("--expect=y=1 --rtol=nan", 2, "--rtol"),
        ("--expect=y=1 --atol=-1", 2, "--atol"),
    ],
)
def test_no_mistake_passes_for_a_match(cli, flags, status, cause):
    np.savez(cli.folder / "typo.npz", Y=ROWS, shape=[3, 2])
    np.savez(cli.folder / "inputs.npz", x=ROWS)
    np.savez(cli.folder / "y.npz", y=ROWS)
    words = cli.on("run", "measure", {"x": ROWS})
    assert cause in cli.fail(*words, *flags.split(), status=status)


@pytest.mark.parametrize(
    "flags", ["--test-data=a.npz", "--inputs-from=a.npz --expect-from=./a.npz"]
)
def test_an_unnamed_input_is_not_also_the_expected_output(cli, flags):
    np.savez(cli.folder / "a.npz", ROWS)
    np.savez(cli.folder / "b.npz", ROWS)
    words = cli.on("run", "identity_float32")
    assert '"arr_0" is no output' in cli.fail(*words, *flags.split())
    assert outcome(cli, *words, "--inputs-from=a.npz", "--expect-from=b.npz")["y"]["matches"]


@pytest.mark.parametrize("stray", ["shape.npz", "shape.NPY", "shape.txt"])
def test_an_outputs_only_file_is_not_passed_over(cli, tmp_path, stray):
    np.save(tmp_path / "y.npy", ROWS)
    (tmp_path / stray).touch()
    words = [*cli.on("run", "measure", {"x": ROWS}), "--expect-from", tmp_path]
    assert f"{stray} is not read from a folder; save it as shape.npy" in cli.fail(*words)
    np.save(tmp_path / "shape.npy", [3, 2])
    assert outcome(cli, *words)["shape"]["matches"]


def test_an_empty_path_does_not_turn_the_comparison_off(cli):
    assert "empty" in cli.fail(*cli.on("run", "linear", {"x": ROWS}), "--expect-from", "", status=2)


def test_the_expected_file_is_never_written_over(cli, tmp_path):
    np.save(tmp_path / "y.npy", np.zeros((1, 2), "f4"))
    words = ["run", cli.model("linear"), "--input=x=[[1,2]]", f"--expect=y={tmp_path}/y.npy"]
    assert "write over" in str(cli.fail(*words, "--output-dir", tmp_path, status=2))
    assert not np.load(tmp_path / "y.npy").any()


@pytest.mark.parametrize("stray", ["ouput_0.pb", "y.json"])
def test_a_file_that_would_not_be_compared_is_an_error(cli, tmp_path, stray):
    np.save(tmp_path / "y.npy", np.array([[7, 10]], "f4"))
    words = [*cli.on("run", "linear"), "--input=x=[[1,2]]", "--expect-from", tmp_path]
    cli.succeed(*words)
    (tmp_path / stray).touch()
    assert stray in str(cli.fail(*words))
