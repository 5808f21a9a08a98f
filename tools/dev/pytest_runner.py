"""Runs a folder of Python tests."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools.dev import process
from tools.dev.fetch import pip
from tools.dev.process import Environment
from tools.dev.suites import Counts, junit_counts


def run(folder: str, arguments: Sequence[str], env: Environment | None = None) -> Counts:
    """Runs pytest, with numpy, onnx and onnxruntime at hand, on a folder of the project."""
    with tempfile.TemporaryDirectory() as scratch:
        pytest: process.Command = [pip.python("python"), "-m", "pytest", folder, *arguments]
        result = process.attempt([*pytest, f"--junit-xml={scratch}/report.xml"], env=env)
        return junit_counts(Path(scratch).glob("*.xml"), result.returncode)
