"""Runs the command that is on PATH, as a user would."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest

MODELS = Path(os.environ["ORTBIND_TEST_MODELS"])


class Command:
    """The command, in a folder of its own. A model is a test model's name or an ONNX model."""

    device = os.environ["ORTBIND_TEST_DEVICE"]

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"

    def attempt(self, *words, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
        line = ["ortbind", *map(str, words)]
        return subprocess.run(line, cwd=self.folder, encoding="utf-8", check=False, **settings)

    def succeed(self, *words, **settings):
        result = self.attempt(*words, **settings)
        assert result.returncode == 0, result.stderr
        return result

    def fail(self, *words, status=1, **settings):
        """Returns the message of a failure that has printed and written nothing else."""
        before = self.written()
        result = self.attempt(*words, **settings)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        assert self.written() == before
        return result.stderr

    def json(self, *words):
        return json.loads(self.succeed(*words, "--json").stdout)

    def written(self):
        return {file: file.is_file() and file.read_bytes() for file in self.out.rglob("*")}

    def model(self, model):
        if isinstance(model, str):
            return MODELS / f"{model}.onnx"
        onnx.save(model, self.folder / "model.onnx")
        return self.folder / "model.onnx"

    def on(self, verb, model, inputs=None):
        """The words for a subcommand on the device under test. Inputs are arrays or file bytes."""
        words = [verb, self.model(model), "--device", self.device]
        for number, (name, content) in enumerate((inputs or {}).items()):
            file = self.folder / f"{number}.npy"
            if isinstance(content, bytes):
                file.write_bytes(content)
            else:
                np.save(file, content)
            words += ["--input", f"{name}={file.name}"]
        return [*words, "--output-dir", "out"] if verb == "run" else words

    def run(self, model, **inputs):
        """Runs a model, and returns the arrays that it wrote by their files' names."""
        self.succeed(*self.on("run", model, inputs))
        return {file.stem: np.load(file) for file in self.out.glob("*.npy")}


@pytest.fixture
def cli(tmp_path):
    folder = tmp_path / "données d'été"
    folder.mkdir()
    return Command(folder)


def pytest_collection_modifyitems(config, items):
    """What no device can change is tested once, on the CPU."""
    if Command.device != "cpu":
        others = [item for item in items if not item.path.stem.endswith("on_device")]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if item not in others]
