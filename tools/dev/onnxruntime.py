"""ONNX Runtime's headers, and the libraries in its official jars and wheels."""

import platform
import shutil
import sys
import zipfile
from pathlib import Path, PurePosixPath

from tools.dev import maven
from tools.dev.fetch import conda, pins, pip, store
from tools.dev.process import DevError

LIBRARY_SUFFIX = ".dylib" if sys.platform == "darwin" else ".so"


def headers() -> Path:
    """The folder with onnxruntime_c_api.h and the other public headers."""
    package = conda.environment("ort-headers", subdir="linux-64")

    def fill(folder: Path) -> None:
        (folder / "include").mkdir()
        for header in package.glob("include/onnxruntime/core/session/onnxruntime_*.h"):
            shutil.copy(header, folder / "include")

    folder = store.install("ort-headers", [str(package)], fill)
    store.publish("ort-headers", folder)
    return folder / "include"


def library(jar: str = "onnxruntime") -> Path:
    """The library of a jar that pins.toml lists by name, unpacked with its providers beside it."""
    system = "osx" if sys.platform == "darwin" else sys.platform
    machine = {"x86_64": "x64", "arm64": "aarch64"}.get(platform.machine(), platform.machine())
    inner = PurePosixPath(f"ai/onnxruntime/native/{system}-{machine}")
    name = f"libonnxruntime{LIBRARY_SUFFIX}"

    def fill(folder: Path) -> None:
        with zipfile.ZipFile(maven.artifact(jar)) as archive:
            for member in archive.infolist():
                path = PurePosixPath(member.filename)
                if path.parent == inner and not member.is_dir():
                    with archive.open(member) as source, (folder / path.name).open("wb") as copy:
                        shutil.copyfileobj(source, copy)
        if not (folder / name).exists():
            raise DevError(f"the {jar} jar has no library for {inner.name}")

    return store.install(jar, [pins.pin("maven", jar), inner.name], fill) / name


def wheel_library(name: str) -> Path:
    """The library of the wheel in a pip environment that pins.toml lists by name."""
    packages = pip.environment(name).parent
    return next(packages.glob("lib/python*/site-packages/onnxruntime/capi/libonnxruntime.*"))
