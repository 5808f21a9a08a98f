"""The `ortbind` command."""

from tools.dev import cmake, process
from tools.dev.paths import ROOT
from tools.dev.process import Environment


def extend(env: Environment) -> None:
    if (ROOT / "cli/CMakeLists.txt").exists():
        process.prepend(env, "PATH", cmake.build(parts=["cli"]) / "bin")
