"""ONNX Runtime's WebGPU provider, from its npm package, on the lavapipe Vulkan driver."""

import platform
import sys
from pathlib import Path

from tools.dev.fetch import conda, npm, store
from tools.dev.paths import DEPS
from tools.dev.process import DevError
from tools.dev.targets import Target

# The driver needs a newer C++ runtime than the system's may be, and the first one that a process
# loads stays. Nothing else of the driver's environment goes on the search path.
SHARED_LIBRARIES = ("libvulkan.so.1", "libstdc++.so.6", "libgcc_s.so.1")


def prepare() -> Target:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise DevError("the software Vulkan driver is set up for Linux on x86-64 only")
    driver = conda.environment("lavapipe")

    def link_libraries(folder: Path) -> None:
        for name in SHARED_LIBRARIES:
            (folder / name).symlink_to(driver / "lib" / name)

    manifest = str(driver / "share/vulkan/icd.d/lvp_icd.x86_64.json")
    return Target(
        name="webgpu",
        device="webgpu",
        description="the WebGPU provider on a software Vulkan driver, not a GPU",
        onnxruntime=library(),
        library_path=[store.install("vulkan", [str(driver), *SHARED_LIBRARIES], link_libraries)],
        variables={
            "VK_DRIVER_FILES": manifest,
            "VK_ICD_FILENAMES": manifest,
            # A leak in an unloaded library has no name to be suppressed by.
            "VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING": "1",
            "MESA_SHADER_CACHE_DIR": str(DEPS / "cache"),
        },
    )


def library(package: str = "onnxruntime-node") -> Path:
    """ONNX Runtime out of an npm package that pins.toml lists by name."""
    return npm.files(package, "bin/napi-v6/linux/x64") / "libonnxruntime.so.1"
