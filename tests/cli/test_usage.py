"""The command line itself, and failures before any model runs."""

import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = {"--help", "--onnxruntime", "--plugin", "--json"}
RUN_DATA = {"--inputs-from", "--expect", "--expect-from", "--test-data"}
RUN_DATA |= {"--rtol", "--atol", "--max-unpacked"}
FLAGS = {
    "devices": SHARED,
    "inspect": SHARED | {"--device", "--option"},
    "run": SHARED | {"--device", "--option", "--input", "--output", "--output-dir"} | RUN_DATA,
    "bench": SHARED
    | {
        "--device",
        "--option",
        "--input",
        "--batcher-option",
        "--callers",
        "--dim",
        "--runs",
        "--warmup",
    },
}
NO_RUNTIME = os.environ | {"ORTBIND_ONNXRUNTIME": "nowhere/libonnxruntime.so"}


@pytest.mark.parametrize("verb", FLAGS)
def test_the_released_flags_are_in_the_help_and_in_the_manual(cli, verb):
    text = cli.succeed(verb, "--help", env=NO_RUNTIME).stdout
    assert set(re.findall(r"--[a-z-]+", text)) == FLAGS[verb]
    assert FLAGS[verb] <= set(re.findall(r"--[a-z-]+", (ROOT / "docs/cli.md").read_text()))


def test_the_version_is_the_projects(cli):
    version = re.search(r"VERSION (\d+\.\d+\.\d+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert cli.succeed("--version", env=NO_RUNTIME).stdout == f"ortbind {version}\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "inspect"),
        ("frobnicate", "frobnicate"),
        ("inspect", "MODEL"),
        ("inspect a.onnx b.onnx", "b.onnx"),
        ("inspect a.onnx --fast", "--fast"),
        ("inspect a.onnx --option device=cpu", "--device"),
        ("run a.onnx", "--output-dir"),
        ("run a.onnx --output-dir out --input x.npy", "NAME=FILE"),
        ("bench a.onnx --runs 0", "--runs"),
        ("bench a.onnx --dim 4", "NAME=N"),
    ],
)
def test_a_wrong_command_line_exits_with_2(cli, words, cause):
    assert cause in cli.fail(*words.split(), status=2)


@pytest.mark.parametrize("model", ["nowhere", "truncated", "not_onnx"])
def test_a_file_that_is_no_model_is_named(cli, model):
    assert f"{model}.onnx" in cli.fail("inspect", cli.model(model))


def test_a_missing_runtime_says_where_it_looked(cli):
    assert "nowhere/libonnxruntime.so" in cli.fail("devices", env=NO_RUNTIME)


def test_the_flag_for_the_runtime_wins_over_the_environment(cli):
    library = os.environ["ORTBIND_ONNXRUNTIME"]
    assert library in cli.succeed("devices", "--onnxruntime", library, env=NO_RUNTIME).stdout


def test_a_folder_with_only_a_versioned_runtime_is_enough(cli):
    library = cli.folder / "libonnxruntime.so.1.32.0"
    library.symlink_to(os.environ["ORTBIND_ONNXRUNTIME"])
    by_flag = cli.succeed("devices", "--onnxruntime", cli.folder, env=NO_RUNTIME)
    by_variable = cli.succeed("devices", env=os.environ | {"ORTBIND_ONNXRUNTIME": str(cli.folder)})
    assert str(library) in by_flag.stdout
    assert str(library) in by_variable.stdout


def test_a_plugin_that_does_not_load_is_an_error(cli):
    assert "absent.so" in cli.fail("devices", "--plugin", "mine=absent.so")


def test_output_that_is_lost_is_a_failure(cli):
    with Path("/dev/full").open("w") as full:
        result = cli.attempt("devices", stdout=full)
    assert (result.returncode, result.stderr) == (1, "error: cannot write to standard output\n")
