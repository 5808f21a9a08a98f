"""Runs the C test and the command of each archive against ONNX Runtime's official library."""

import os
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tools.dev import maven, models, process
from tools.dev.packaging.platforms import PLATFORMS, Platform
from tools.dev.paths import DEPS, ROOT

ARM_LIBRARIES = "/usr/aarch64-linux-gnu/lib"
ARM_ROOT = DEPS / "cache/arm64-root"
# A Neoverse N1, as Linux describes it.
ARM_CPU = "CPU implementer : 0x41\nCPU architecture: 8\nCPU variant : 0x3\nCPU part : 0xd0c\n"
# What starts a program, with the Debian packages that provide it.
LAUNCHERS = {
    "linux-x64": (["env"], "coreutils"),
    "linux-aarch64": (["qemu-aarch64", "-L", ARM_ROOT], "qemu-user libstdc++6-arm64-cross"),
    "win-x64": (["wine"], "wine wine64"),
}
WINE = {
    "WINEPREFIX": str(DEPS / "cache/wine"),
    "WINEDEBUG": "-all",
    # Else Wine offers to download .NET and a browser, and adds menu entries.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
}


@dataclass
class System:
    platform: Platform
    prefix: Path
    folder: Path

    @property
    def suffix(self):
        return ".exe" if self.platform.system == "Windows" else ""

    def attempt(self, program, *words):
        """Paths are relative, so that they mean the same on Windows."""
        env = process.environment() | WINE | {"LC_ALL": "C.UTF-8", "ORTBIND_TEST_MODELS": "."}
        env["ORTBIND_ONNXRUNTIME"] = f"ai/onnxruntime/native/{self.platform.name}"
        launcher, _ = LAUNCHERS[self.platform.name]
        line = [*launcher, self.prefix / "bin" / f"{program}{self.suffix}", *words]
        return process.transcript(line, env=env, cwd=self.folder)

    def run(self, program, *words):
        result = self.attempt(program, *words)
        assert result.returncode == 0, result.stdout
        return result.stdout


def write_arm_root():
    """The files that qemu shows in place of the host's.

    ONNX Runtime 1.29 for arm64 crashes as it loads if /proc/cpuinfo describes an x86 processor.
    """
    shutil.rmtree(ARM_ROOT, ignore_errors=True)
    (ARM_ROOT / "proc").mkdir(parents=True)
    (ARM_ROOT / "lib").symlink_to(ARM_LIBRARIES)
    cores = [f"processor : {index}\n{ARM_CPU}" for index in range(os.cpu_count())]
    (ARM_ROOT / "proc/cpuinfo").write_text("\n".join(cores))


@pytest.fixture(scope="module", params=LAUNCHERS)
def system(request, unpack, tmp_path_factory):
    name = request.param
    launcher, packages = LAUNCHERS[name]
    assert shutil.which(launcher[0]), f"needs {launcher[0]}: apt-get install {packages}"
    if name == "linux-aarch64":
        write_arm_root()
    folder = tmp_path_factory.mktemp(name) / "déjà vu"
    with zipfile.ZipFile(maven.artifact("onnxruntime")) as jar:
        jar.extractall(folder, [member for member in jar.namelist() if f"/{name}/" in member])
    shutil.copy(models.build() / "linear.onnx", folder)
    yield System(PLATFORMS[name], unpack(name), folder)
    shutil.rmtree(folder)


def test_the_c_test_passes(system):
    prefix = system.prefix
    rpath = [] if system.suffix else ["-Wl,-rpath,$ORIGIN/../lib"]
    process.run(
        [
            system.platform.toolchain() / "cc",
            ROOT / "tests/core/abi/abi_test.c",
            *[f"-I{prefix}/include", f"-L{prefix}/lib", "-lortbind", *rpath],
            *["-o", prefix / f"bin/abi_test{system.suffix}"],
        ]
    )
    system.run("abi_test")


def test_the_command_runs_a_model_whose_path_is_not_ascii(system):
    shutil.copy(system.folder / "linear.onnx", system.folder / "modèle 模型.onnx")
    np.save(system.folder / "entrée.npy", [[1.0, 2.0], [10.0, 13.0]])
    system.run("ortbind", "run", "modèle 模型.onnx", "--input=x=entrée.npy", "--output-dir=出力")
    assert np.load(system.folder / "出力/y.npy").tolist() == [[7, 10], [49, 72]]


def test_a_failure_inside_onnx_runtime_comes_back_as_an_error(system):
    (system.folder / "broken.onnx").write_text("no model")
    result = system.attempt("ortbind", "inspect", "broken.onnx")
    assert result.returncode == 1
    assert "broken.onnx" in result.stdout


def test_many_runs_end_cleanly(system):
    assert "times as fast" in system.run("ortbind", "bench", "linear.onnx", "--runs=200")
