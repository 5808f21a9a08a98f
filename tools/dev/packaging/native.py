"""The core for each platform, and an archive of it with the headers and the command."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from tools.dev import cmake, onnxruntime, process
from tools.dev.fetch import conda
from tools.dev.packaging import files
from tools.dev.packaging.platforms import Platform
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import DevError


def core(platform: Platform) -> Path:
    """Builds the shared library that the Java and Raku packages carry."""
    folder = _build(platform, "core", {"ORTBIND_BUILD_CLI": "OFF"})
    return folder / ("bin" if platform.system == "Windows" else "lib") / platform.library


def place_cores(platforms: Iterable[Platform], folder: Path) -> None:
    """Copies each core to PLATFORM/LIBRARY in a folder."""
    for platform in platforms:
        files.place(core(platform), folder / platform.name / platform.library)


def archive(platform: Platform, output: Path) -> Path:
    """Packs what `cmake --install` writes."""
    core(platform)
    libraries = conda.environment("cli-libraries")
    folder = _build(platform, "cli", {"ORTBIND_BUILD_CLI": "ON", "CMAKE_PREFIX_PATH": libraries})
    prefix = BUILD / "package" / f"ortbind-{files.version()}-{platform.name}"
    shutil.rmtree(prefix, ignore_errors=True)
    process.run([cmake.tool("cmake"), "--install", folder, "--prefix", prefix], quiet=True)
    _add_licences(libraries, prefix / "share/doc/ortbind")
    if platform.system == "Windows":
        return files.write_zip(prefix, output / f"{prefix.name}.zip")
    return files.write_tar(prefix, output / f"{prefix.name}.tar.gz")


def _build(platform: Platform, part: str, settings: cmake.Settings) -> Path:
    folder = BUILD / "package" / f"{part}-{platform.name}"
    common: cmake.Settings = {
        "ORTBIND_BUILD_TESTS": "OFF",
        "ORTBIND_BUILD_BENCH": "OFF",
        "ORTBIND_ONNXRUNTIME_INCLUDE_DIR": onnxruntime.headers(),
        "CMAKE_INSTALL_LIBDIR": "lib",
    }
    cmake.build_project(ROOT, folder, {**platform.cmake_settings(), **common, **settings})
    return folder


def _add_licences(libraries: Path, folder: Path) -> None:
    """The libraries that are compiled into the command ask for their notices to go with it."""
    for record in libraries.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        notices = sorted(Path(package["extracted_package_dir"]).glob("info/licenses/*"))
        if not notices:
            raise DevError(f"the licence of {package['name']} is gone; remove {libraries}")
        text = "\n".join(notice.read_text("utf-8") for notice in notices)
        (folder / f"LICENSE.{package['name']}").write_text(text, "utf-8")
