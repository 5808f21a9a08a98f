"""The official GPU jar's CUDA provider over the simulator in tests/cuda_sim."""

import platform
import sys
from pathlib import Path

from tools.dev import cmake, onnxruntime
from tools.dev.fetch import conda
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import DevError
from tools.dev.targets import Target


def prepare() -> Target:
    libraries = build(tests=False) / "lib"
    return Target(
        name="cuda-sim",
        device="cuda:0",
        description="the CUDA provider on a simulator of the CUDA runtime, not a GPU",
        onnxruntime=_runtime(),
        library_path=[libraries],
        variables={"ORTBIND_CUDA_SIM": str(libraries / "libcudart.so.12")},
    )


def build(*, tests: bool) -> Path:
    """Builds the simulator, or that and its own tests, and returns the build folder."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise DevError("the CUDA simulator is set up for Linux on x86-64 only")
    folder = BUILD / ("cuda-sim-tests" if tests else "cuda-sim")
    headers = conda.environment("cuda-headers") / "targets/x86_64-linux/include"
    settings: dict[str, str | Path] = {
        "CMAKE_CXX_FLAGS": "-O1 -g1",
        "CUDA_SIM_PROVIDER": _runtime().with_name("libonnxruntime_providers_cuda.so"),
        "CUDA_SIM_CUDA_INCLUDE_DIR": headers,
    }
    if tests:
        settings["CUDA_SIM_BUILD_TESTS"] = "ON"
        settings["CUDA_SIM_ONNXRUNTIME_INCLUDE_DIR"] = onnxruntime.headers()
        settings["CMAKE_PREFIX_PATH"] = conda.environment("googletest")
    cmake.build_project(ROOT / "tests/cuda_sim", folder, settings)
    return folder


def _runtime() -> Path:
    return onnxruntime.library("onnxruntime-gpu")
