"""The platforms that the core is built for, and the one cross compiler that builds them."""

import platform
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from tools.dev.fetch import pip, store
from tools.dev.paths import DEPS
from tools.dev.process import DevError

# On every call, CMake's probes included: zig builds its C++ library anew for each set of these.
FLAGS = ("-O2", "-g0", "-s", "-fPIC")


@dataclass(frozen=True)
class Platform:
    """An operating system and a processor, named as in ONNX Runtime's own jar."""

    name: str
    zig_target: str
    system: str
    processor: str
    library: str

    def toolchain(self) -> Path:
        """A folder with the scripts cc, c++, ar, ranlib and rc."""
        zig = next(pip.environment("zig").parent.glob("lib/python*/site-packages/ziglang/zig"))
        cache = DEPS / "cache/zig"
        compiler = ["-target", self.zig_target, *FLAGS]
        tools = {"cc": compiler, "c++": compiler, "ar": [], "ranlib": [], "rc": []}
        start = ["env", f"ZIG_GLOBAL_CACHE_DIR={cache}", f"ZIG_LOCAL_CACHE_DIR={cache}", str(zig)]
        scripts = {
            name: f'#!/bin/sh\nexec {shlex.join([*start, name, *flags])} "$@"\n'
            for name, flags in tools.items()
        }

        def write_scripts(folder: Path) -> None:
            for name, text in scripts.items():
                (folder / name).write_text(text)
                (folder / name).chmod(0o755)

        return store.install(f"zig-{self.name}", list(scripts.values()), write_scripts)

    def cmake_settings(self) -> dict[str, str | Path]:
        tools = self.toolchain()
        # For Mach-O, zig's -s leaves the local symbols in, which are a quarter of the file.
        linker_flags = "-Wl,-x" if self.system == "Darwin" else ""
        return {
            "CMAKE_SYSTEM_NAME": self.system,
            "CMAKE_SYSTEM_PROCESSOR": self.processor,
            "CMAKE_C_COMPILER": tools / "cc",
            "CMAKE_CXX_COMPILER": tools / "c++",
            "CMAKE_AR": tools / "ar",
            "CMAKE_RANLIB": tools / "ranlib",
            "CMAKE_RC_COMPILER": tools / "rc",
            "CMAKE_SHARED_LINKER_FLAGS": linker_flags,
            "CMAKE_EXE_LINKER_FLAGS": linker_flags,
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_CXX_FLAGS_RELEASE": "-DNDEBUG",
            # Zig has neither the linker's dependency files nor a tool that edits a finished binary.
            "CMAKE_LINK_DEPENDS_USE_LINKER": "OFF",
            "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
            "CMAKE_INSTALL_NAME_TOOL": "false",
        }


PLATFORMS = {
    each.name: each
    for each in (
        Platform("linux-x64", "x86_64-linux-gnu.2.28", "Linux", "x86_64", "libortbind.so"),
        Platform("linux-aarch64", "aarch64-linux-gnu.2.28", "Linux", "aarch64", "libortbind.so"),
        Platform("win-x64", "x86_64-windows-gnu", "Windows", "AMD64", "ortbind.dll"),
        Platform("osx-aarch64", "aarch64-macos.13.0", "Darwin", "arm64", "libortbind.dylib"),
    )
}


def host() -> Platform:
    """The platform of this machine."""
    for each in PLATFORMS.values():
        if (each.system.lower(), each.processor) == (sys.platform, platform.machine()):
            return each
    raise DevError(f"there is no package for {sys.platform} on {platform.machine()}")
