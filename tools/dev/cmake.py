"""Configures and builds the native code, fetching only what the wanted parts need."""

import functools
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from tools.dev import freshness, onnxruntime, process
from tools.dev.fetch import conda, pip
from tools.dev.paths import BUILD, DEPS, ROOT
from tools.dev.process import DevError

Settings = Mapping[str, str | Path]

# The optional parts (ORTBIND_BUILD_<PART> in CMake), each with the conda pins that it needs.
PARTS: dict[str, list[str]] = {
    "tests": ["googletest"],
    "cli": ["cli-libraries"],
    "bench": ["benchmark"],
}


def tool(name: str) -> Path:
    """The pinned cmake, ctest or ninja."""
    return pip.environment("cmake") / name


def build(*targets: str, variant: str = "release", parts: Iterable[str] = ()) -> Path:
    """Builds some targets, or all, of a preset, and returns its folder, which has bin/ and lib/."""
    with freshness.locked(BUILD / variant):
        folder = configure(variant, parts)
        _compile(folder, targets)
    return folder


def library(variant: str = "release") -> Path:
    """Builds the core and returns its shared library."""
    return build("ortbind", variant=variant) / f"lib/libortbind{onnxruntime.LIBRARY_SUFFIX}"


def configure(variant: str, parts: Iterable[str], folder: Path | None = None) -> Path:
    """Generates the build folder of a preset, with just these optional parts turned on."""
    folder = folder or BUILD / variant
    parts = sorted(parts)
    prefixes = [conda.environment(name) for part in parts for name in PARTS[part]]
    settings: Settings = {
        **{f"ORTBIND_BUILD_{part.upper()}": "ON" if part in parts else "OFF" for part in PARTS},
        "CMAKE_PREFIX_PATH": ";".join(map(str, prefixes)),
        "ORTBIND_ONNXRUNTIME_INCLUDE_DIR": onnxruntime.headers(),
        "ORTBIND_WARNINGS_AS_ERRORS": "ON" if process.in_ci() else "OFF",
    }
    _generate(ROOT, folder, settings, f"--preset={variant}")
    # Callers read the lists of commands and tests, which new files or CMake code have outdated.
    process.run([tool("ninja"), "build.ninja"], cwd=folder, quiet=True)
    return folder


def build_project(source: Path, folder: Path, settings: Settings) -> None:
    """Builds a CMake project other than the top-level one, with the same tools and cache."""
    with freshness.locked(folder):
        _generate(source, folder, settings)
        _compile(folder, ())


def _generate(source: Path, folder: Path, settings: Settings, *flags: str) -> None:
    settings = {
        "CMAKE_MAKE_PROGRAM": tool("ninja"),
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "CMAKE_C_COMPILER_LAUNCHER": ccache(),
        "CMAKE_CXX_COMPILER_LAUNCHER": ccache(),
        **settings,
    }
    # Forgetting where packages were found makes a changed pin take effect.
    command = [str(tool("cmake")), f"-S{source}", f"-B{folder}", "-GNinja", "-U*_DIR", *flags]
    command += [f"-D{name}={value}" for name, value in settings.items()]

    def key() -> str:
        # With the cache, because `cmake --preset` or an IDE may have set the folder up otherwise.
        files = [source / "CMakePresets.json", folder / "CMakeCache.txt"]
        return freshness.fingerprint([*command, *filter(Path.exists, files)])

    stamp = folder / "configured"
    with freshness.locked(stamp):
        if not freshness.is_current(stamp, key()):
            stamp.unlink(missing_ok=True)
            process.run(command, quiet=True)
            stamp.write_text(key())


def _compile(folder: Path, targets: Iterable[str]) -> None:
    command: process.Command = [tool("ninja"), f"-j{process.jobs()}", *targets]
    if "no work to do" in process.transcript([*command, "-n"], cwd=folder).stdout:
        return
    process.say(f"building {', '.join(targets) or 'everything'} in {folder}")
    process.run([*command, *([] if sys.stderr.isatty() else ["--quiet"])], cwd=folder)


@functools.cache
def ccache() -> str:
    """The compiler launcher. Paths are hashed relative to the checkout, so checkouts share hits."""
    try:
        program = conda.environment("ccache") / "bin/ccache"
    except DevError as error:
        process.say(f"building without ccache: {error}")
        return ""
    return f"{program};cache_dir={DEPS}/cache/ccache;base_dir={ROOT};hash_dir=false"
