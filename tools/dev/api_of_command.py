"""The API of the `ortbind` command: the flags in its help, and the keys in its JSON."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.dev import languages, process, targets
from tools.dev.fetch import pip
from tools.dev.process import DevError

# For each subcommand, arguments that between them make it print every key. They run in the folder
# of the test models. No model has custom metadata, whose keys are the model's own.
SAMPLES = {
    "devices": [""],
    "inspect": ["overridable.onnx", "decoder_concat.onnx"],
    "run": ["linear.onnx --input x={scratch}/x.npy --expect y=[[4,6]] --output-dir {scratch}"],
    "bench": ["linear.onnx --runs 10", "linear.onnx --runs 2 --callers 2"],
    "check": ["--device cpu --only bound-run"],
}
COLUMN = 30
WRITE_INPUT = "import numpy; numpy.save('x.npy', numpy.ones((1, 2), 'float32'))"


def read() -> set[str]:
    env = targets.prepare("cpu").environment()
    languages.extend(env, ["cli"])

    def output(*words: str) -> str:
        result = process.attempt(
            ["ortbind", *words],
            env=env,
            cwd=Path(env["ORTBIND_TEST_MODELS"]),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        if result.returncode != 0:
            raise DevError(f"ortbind {' '.join(words)} failed: {result.stderr}")
        return result.stdout

    overview = output("--help")
    lines = {f"ortbind: {entry}" for entry in read_help(overview)}
    with tempfile.TemporaryDirectory() as scratch:
        process.run([pip.python("python"), "-c", WRITE_INPUT], cwd=Path(scratch))
        for name in re.findall(r"(?m)^  (\w[\w-]*)", overview.partition("SUBCOMMANDS:")[2]):
            entries = read_help(output(name, "--help"))
            if "--json" in entries and name not in SAMPLES:
                raise DevError(f"add a sample of `ortbind {name}` to {__file__}")
            for sample in SAMPLES.get(name, ()):
                words = [word.format(scratch=scratch) for word in sample.split()]
                document = json.loads(output(name, *words, "--json"))
                entries |= {f"JSON {path}" for path in key_paths(document)}
            lines |= {f"ortbind {name}: {entry}" for entry in entries}
    return lines


def read_help(text: str) -> set[str]:
    """Each flag and positional argument in CLI11's help, with the form of its value."""
    entries = set()
    for title, body in re.findall(r"(?m)^(POSITIONALS|OPTIONS):\n((?:.+\n)*)", text):
        # The lines of a description that wraps are indented further than any flag.
        for line in re.findall(r"(?m)^ {2,10}\S.*", body):
            # A description starts in its column, or on the next line if the flag reaches that.
            is_described = line[COLUMN - 1 : COLUMN] == " " and not line.endswith(" ")
            words = re.sub(r"^ *(-\w),", r"\1", line[:COLUMN] if is_described else line).split()
            if title == "POSITIONALS":
                entries.add(" ".join(words))
                continue
            flags = [word for word in words[:2] if word.startswith("-")]
            entries |= {" ".join([flag, *words[len(flags) :]]) for flag in flags}
    return entries


def key_paths(value: object, path: str = "") -> Iterator[str]:
    """Such as `.inputs[].name`, as jq writes them."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from key_paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
