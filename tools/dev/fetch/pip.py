"""Python environments, installed by pip under the user's own pip settings."""

import importlib.util
import json
import sys
import tempfile
import venv
from pathlib import Path

from tools.dev import process
from tools.dev.fetch import pins, store
from tools.dev.process import DevError


def environment(name: str) -> Path:
    """The bin folder of a virtual environment with the packages that pins.toml lists by name."""
    wanted = pins.pin("pip", name)
    packages = pins.lock(f"pip-{name}", wanted, lambda: _resolve(wanted))

    def fill(folder: Path) -> None:
        # As constraints, because another platform or Python may need fewer of these packages.
        constraints = folder / "constraints.txt"
        constraints.write_text("\n".join(packages))
        process.say(f"fetching {', '.join(wanted)}")
        _install(folder, ["--no-compile", "--constraint", constraints, *wanted])

    return store.install(f"pip-{name}", [sys.version, *wanted, *packages], fill) / "bin"


def python(name: str) -> Path:
    """The interpreter of an environment."""
    return environment(name) / "python"


def _resolve(wanted: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        _install(Path(scratch), ["--dry-run", "--ignore-installed", "--report", report, *wanted])
        found = [entry["metadata"] for entry in json.loads(report.read_bytes())["install"]]
    return [f"{package['name'].lower()}=={package['version']}" for package in found]


def _install(folder: Path, arguments: process.Command) -> None:
    """Makes a virtual environment and runs `pip install` for it."""
    interpreter = folder / "bin/python"
    # Distributions package pip and ensurepip apart from Python, so either may be missing.
    if _has_recent_pip():
        venv.create(folder, symlinks=True)
        pip: process.Command = [sys.executable, "-m", "pip", "--python", interpreter]
    elif importlib.util.find_spec("ensurepip"):
        venv.create(folder, symlinks=True, with_pip=True)
        pip = [interpreter, "-m", "pip"]
    else:
        raise DevError(f"{sys.executable} has no pip; install python3-pip or python3-venv")
    quiet = [] if sys.stderr.isatty() else ["--quiet"]
    process.run([*pip, "install", "--disable-pip-version-check", "--no-user", *quiet, *arguments])


def _has_recent_pip() -> bool:
    """Whether this Python has a pip that can install into another environment."""
    result = process.transcript([sys.executable, "-m", "pip", "--help"])
    return result.returncode == 0 and "--python" in result.stdout
