"""Builds the small test models that tests/models describes."""

import shutil
from pathlib import Path

from tools.dev import freshness, process
from tools.dev.fetch import pip
from tools.dev.paths import BUILD, ROOT


def build() -> Path:
    """The folder of NAME.onnx files, rebuilt only when their sources have changed."""
    folder = BUILD / "models"
    python = pip.python("python")

    def write_models() -> None:
        process.say("building the test models")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        process.run([python, "-m", "tests.models", folder])

    if not folder.exists():
        (BUILD / "stamps/models").unlink(missing_ok=True)
    sources = freshness.files_under(ROOT / "tests/models")
    freshness.refresh(BUILD / "stamps/models", [str(python), *sources], write_models)
    return folder
