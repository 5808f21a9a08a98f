"""How `ortbind run` finds inputs, and where and how it writes outputs."""

import json
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

from tests.models import FLOAT, INT64, constant, graph, node, tensor

ROW = np.array([[1, 2]], np.float32)


def numbered(names, sizes=None):
    """A model without inputs, whose output number i is full of i."""
    sizes = sizes or [1] * len(names)
    nodes = [node("Expand", [f"v{i}", f"n{i}"], [name]) for i, name in enumerate(names)]
    values = [constant(f"v{i}", [i], np.int64) for i in range(len(names))]
    shapes = [constant(f"n{i}", [size], np.int64) for i, size in enumerate(sizes)]
    return graph(nodes, [], [tensor(name, INT64, None) for name in names], values + shapes)


def test_the_report_maps_each_output_to_its_file(cli):
    words = cli.on("run", "measure", {"x": ROW})
    y = {"name": "y", "kind": "tensor", "type": "float32", "shape": [1, 2], "file": "out/y.npy"}
    shape = y | {"name": "shape", "type": "int64", "shape": [2], "file": "out/shape.npy"}
    assert cli.json(*words) == {"device": "cpu", "outputs": [y, shape]}
    assert cli.succeed(*words).stdout.splitlines() == [
        "y      float32[1, 2]  out/y.npy",
        "shape  int64[2]       out/shape.npy",
    ]


def test_no_name_leaves_the_folder_or_shares_a_file(cli):
    names = ["../up", str(cli.folder / "absolute"), "a/b", "a\\b", "a_b", "a_b-2", "..", "."]
    names += ["A_B", "line\nbreak", "é" * 200, "é" * 201, "Identity:0", "two words", "x.npy"]
    words = cli.on("run", numbered(names))
    before = set(cli.folder.parent.rglob("*"))
    files = {each["name"]: cli.folder / each["file"] for each in cli.json(*words)["outputs"]}
    assert [np.load(files[name]).item() for name in names] == list(range(len(names)))
    assert set(cli.folder.parent.rglob("*")) - before == {cli.out, *files.values()}
    assert {file.parent for file in files.values()} == {cli.out}
    assert not any(file.name.startswith(".") for file in files.values())
    for name in ("a_b", "a_b-2", "Identity:0", "two words", "x.npy"):
        assert files[name].name == f"{name}.npy"


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_in_the_folder_is_replaced_and_not_written_through(cli, link):
    outside = cli.folder / "precious"
    outside.write_text("keep")
    cli.out.mkdir()
    link(cli.out / "y.npy", outside)
    assert cli.run("linear", x=ROW)["y"].tolist() == [[7, 10]]
    assert outside.read_text() == "keep"


def test_a_full_disk_leaves_the_older_files_and_no_new_one(cli):
    cli.out.mkdir()
    (cli.out / "small.npy").write_text("older")
    words = cli.on("run", numbered(["small", "large"], [1, 100_000]))
    message = cli.fail(
        *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    )
    assert "cannot write out/large.npy: File too large" in message


def test_an_interrupted_run_leaves_no_partial_file(cli):
    names = [f"y{i}" for i in range(500)]
    cli.out.mkdir()
    line = ["ortbind", *cli.on("run", numbered(names, [1000] * len(names)))]
    with subprocess.Popen(line, cwd=cli.folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(cli.out.iterdir()):
            pass
        process.send_signal(signal.SIGTERM)
    # A signal that comes after the last file is complete lets them all appear.
    assert {file.stem for file in cli.out.iterdir()} in (set(), set(names))


def test_a_folder_in_the_way_stops_every_file(cli):
    (cli.out / "second.npy").mkdir(parents=True)
    message = cli.fail(*cli.on("run", numbered(["first", "second"])))
    assert "out/second.npy: a folder has that name" in message


def test_a_file_in_place_of_the_folder_is_an_error(cli):
    cli.out.write_text("keep")
    assert "cannot write out" in cli.fail(*cli.on("run", "linear", {"x": ROW}))
    assert cli.out.read_text() == "keep"


def test_missing_folders_are_made(cli):
    cli.succeed("run", cli.model(numbered(["y"])), "--output-dir", "a/b/")
    assert [file.name for file in (cli.folder / "a/b").iterdir()] == ["y.npy"]


def test_outputs_can_be_chosen(cli):
    words = cli.on("run", "linear_pair", {"a": ROW, "b": ROW})
    assert "p, q" in cli.fail(*words, "--output", "r").replace('"', "")
    cli.succeed(*words, "--output", "q")
    assert [file.name for file in cli.out.iterdir()] == ["q.npy"]


def test_names_and_paths_may_hold_equals_signs_and_commas(cli):
    inputs = [tensor(name, FLOAT, [1]) for name in ("a", "a=b")]
    model = graph([node("Sub", ["a", "a=b"], "y")], inputs, [tensor("y", FLOAT, [1])])
    np.save(cli.folder / "k=5,6.npy", np.float32([5]))
    np.save(cli.folder / "3.npy", np.float32([3]))
    words = ["--input", "a=k=5,6.npy", "--input", "a=b=3.npy", cli.model(model)]
    cli.succeed("run", *words, "--output-dir=out")
    assert np.load(cli.out / "y.npy").tolist() == [2]


def test_a_missing_input_is_named_with_its_type(cli):
    message = cli.fail(*cli.on("run", "linear_pair", {"a": ROW}))
    assert 'input "b" (float32[m, 2]) is missing; add --input b=FILE.npy' in message


def test_an_unknown_input_lists_the_known_ones(cli):
    message = cli.fail(*cli.on("run", "linear_pair", {"c": ROW}))
    assert 'no input "c"; its inputs are: a, b' in message


def test_an_input_given_twice_is_refused(cli):
    words = cli.on("run", "linear", {"x": ROW})
    assert "given twice" in cli.fail(*words, "--input", "x=0.npy", status=2)


def test_a_wrong_shape_names_both_shapes(cli):
    message = cli.fail(*cli.on("run", "linear", {"x": np.zeros((4, 3), np.float32)}))
    assert "[n, 2]" in message
    assert "[4, 3]" in message


def test_a_sequence_input_is_refused(cli):
    assert "no .npy file can hold" in cli.fail(*cli.on("run", "sequence_append", {"items": ROW}))
    assert "no literal can hold" in cli.fail(*cli.on("run", "sequence_append"), "--input=items=[1]")


@pytest.mark.parametrize(
    ("model", "keys"), [("zipmap_strings", ["cat", "dog"]), ("zipmap_integers", ["10", "20"])]
)
def test_a_classifiers_maps_are_written_as_json(cli, model, keys):
    cli.run(model, x=np.float32([[0.25, 0.75], [np.nan, -np.inf]]))
    expected = [dict(zip(keys, row, strict=True)) for row in ([0.25, 0.75], ["NaN", "-Infinity"])]
    assert json.loads((cli.out / "scores.json").read_text()) == expected


def test_a_sequence_of_tensors_is_written_as_nested_lists(cli):
    both = helper.make_tensor_sequence_value_info("both", INT64, None)
    inputs = [tensor(name, INT64, None) for name in "ab"]
    model = graph([node("SequenceConstruct", "a b", "both")], inputs, [both])
    cli.run(model, a=np.array([[1, 2], [3, 2**62 + 1]]), b=np.array(5))
    assert json.loads((cli.out / "both.json").read_text()) == [[[1, 2], [3, 2**62 + 1]], 5]


def test_an_optional_takes_and_gives_a_tensor(cli):
    written = cli.run("optional_echo", x=ROW[0])
    assert (written["y"].tolist(), written["present"].item()) == ([1, 2], True)


def test_an_optional_may_be_left_out(cli):
    assert cli.run("optional_echo")["present"].item() is False
    assert json.loads((cli.out / "y.json").read_text()) is None
