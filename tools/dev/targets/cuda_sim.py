"""The official GPU jar's CUDA provider over the simulator in tests/cuda_sim."""

import platform
import sys
from pathlib import Path

from tools.dev import cmake, onnxruntime
from tools.dev.fetch import conda
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import DevError
from tools.dev.targets import Target

# The major versions of CUDA that the pinned and the newest ONNX Runtime are built for.
PINNED_CUDA = 12
NEWEST_CUDA = 13


def prepare(cuda: int = PINNED_CUDA) -> Target:
    libraries = build(tests=False, cuda=cuda) / "lib"
    return Target(
        name="cuda-sim",
        device="cuda:0",
        description="the CUDA provider on a simulator of the CUDA runtime, not a GPU",
        onnxruntime=_runtime(cuda),
        library_path=[libraries],
        variables={"ORTBIND_CUDA_SIM": str(libraries / f"libcudart.so.{cuda}")},
    )


def build(*, tests: bool, cuda: int = PINNED_CUDA) -> Path:
    """Builds the simulator, or that and its own tests, and returns the build folder."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise DevError("the CUDA simulator is set up for Linux on x86-64 only")
    # Structs and signatures differ between versions, so each has a build from its own headers.
    prefix = "cuda" if cuda == PINNED_CUDA else f"cuda-{cuda}"
    folder = BUILD / (f"{prefix}-sim-tests" if tests else f"{prefix}-sim")
    headers = conda.environment(f"{prefix}-headers") / "targets/x86_64-linux/include"
    settings: dict[str, str | Path] = {
        "CMAKE_CXX_FLAGS": "-O1 -g1",
        "CUDA_SIM_PROVIDER": _runtime(cuda).with_name("libonnxruntime_providers_cuda.so"),
        "CUDA_SIM_CUDA_INCLUDE_DIR": headers,
    }
    if tests:
        settings["CUDA_SIM_BUILD_TESTS"] = "ON"
        settings["CUDA_SIM_ONNXRUNTIME_INCLUDE_DIR"] = onnxruntime.headers()
        settings["CMAKE_PREFIX_PATH"] = conda.environment("googletest")
    cmake.build_project(ROOT / "tests/cuda_sim", folder, settings)
    return folder


def _runtime(cuda: int) -> Path:
    if cuda == PINNED_CUDA:
        return onnxruntime.library("onnxruntime-gpu")
    return onnxruntime.wheel_library("onnxruntime-gpu-newest")
