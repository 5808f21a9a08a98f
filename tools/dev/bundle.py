"""`./dev bundle`: packs what a machine with a GPU and no network needs to test and measure ortbind.

tools/dev/bundled has the layout, and the code that runs there.
"""

import argparse
import json
import platform
import re
import shutil
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from tools.dev import bundled, cmake, freshness, jdk, maven, models, onnxruntime, process
from tools.dev.benchmarks import _workers
from tools.dev.fetch import pins
from tools.dev.packaging import files
from tools.dev.paths import BUILD, DEPS, DIST, ROOT
from tools.dev.process import DevError

NAME = "ortbind-bundle"
LARGEST = 50_000_000
# Beyond java.base, they are for JUnit, JMH and the official binding.
JAVA_MODULES = "java.base,java.logging,java.xml,jdk.management,jdk.unsupported"
# The graphs of the float16 models, with the sizes of their weights, and the models of the chain.
BENCHMARK_MODELS = (
    "f16_*.onnx",
    "f16_*.bytes",
    "widening.onnx",
    "narrowing.onnx",
    "spreading.onnx",
    "sampling.onnx",
)


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="./dev bundle", description="Packs the check, the CUDA tests and the GPU benchmarks."
    )
    parser.add_argument("--output", type=Path, default=DIST, metavar="DIR", help="default: dist")
    print(pack(parser.parse_args(arguments).output.resolve()))
    return 0


def pack(output: Path) -> Path:
    """Writes the archive into a folder."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise DevError(
            "a bundle holds this machine's programs, and is made on Linux on x86-64 only"
        )
    top = BUILD / "bundle" / NAME
    with freshness.locked(top):
        shutil.rmtree(top, ignore_errors=True)
        _add_programs(top)
        _add_java_runtime(top / bundled.JAVA_RUNTIME)
        _add_java_tests(top / bundled.JAVA_TESTS)
        _add_java_benchmarks(top)
        _add_models(top)
        _add_scripts(top)
        output.mkdir(parents=True, exist_ok=True)
        archive = files.write_tar(top, output / f"{NAME}.tar.gz")
    size = archive.stat().st_size
    if size >= LARGEST:
        raise DevError(f"{archive} has {size:,} bytes; it must stay under {LARGEST:,}")
    process.say(f"the bundle has {size / 1e6:.1f} MB, of at most {LARGEST / 1e6:.0f}")
    return archive


def _add_programs(top: Path) -> None:
    """With those of their libraries that are not the system's."""
    built = cmake.build("ortbind_cli", *bundled.CORE_TESTS, parts=["cli", "tests"]) / "bin"
    sources = {}
    for name in ("ortbind", *bundled.CORE_TESTS):
        sources[top / bundled.PROGRAMS / name] = built / name
        for library, path in re.findall(
            r"(\S+) => (/.*) \(", process.output(["ldd", built / name])
        ):
            if any(Path(path).resolve().is_relative_to(ours) for ours in (BUILD.resolve(), DEPS)):
                sources[top / bundled.LIBRARIES / library] = Path(path)
    for target, source in sources.items():
        files.place(source, target)
    process.run(["strip", "--strip-unneeded", *sources])


def _add_java_runtime(folder: Path) -> None:
    flags = ["--strip-java-debug-attributes", "--no-header-files", "--no-man-pages"]
    process.run(
        [jdk.home() / "bin/jlink", "--add-modules", JAVA_MODULES, *flags, "--output", folder]
    )


def _add_java_tests(folder: Path) -> None:
    with freshness.locked(BUILD / "maven"):
        maven.run(
            "--projects=ortbind",
            "test-compile",
            f"{pins.pin('maven', 'dependency-plugin')}:copy-dependencies",
            "-DincludeArtifactIds=assertj-core",
            f"-DoutputDirectory={folder}",
        )
        for name in ("classes", "test-classes"):
            shutil.copytree(maven.JAVA / "ortbind/target" / name, folder / name)
    shutil.copy(maven.artifact("junit-console"), folder)


def _add_java_benchmarks(top: Path) -> None:
    for index, entry in enumerate(_workers.java_classpath()):
        target = top / bundled.JAVA_BENCHMARKS / f"{index:02}-{entry.name}"
        if entry.is_dir():
            shutil.copytree(entry, target)
        elif entry.name.startswith("onnxruntime"):
            _copy_without_libraries(entry, target)
        else:
            files.place(entry, target)
    for jar, jni in {"onnxruntime": bundled.CPU_JNI, "onnxruntime-gpu": bundled.GPU_JNI}.items():
        files.place(onnxruntime.library(jar).with_name(jni.name), top / jni)


def _copy_without_libraries(jar: Path, target: Path) -> None:
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(target, "w") as copy:
        for member in source.infolist():
            if not member.filename.startswith("ai/onnxruntime/native/"):
                copy.writestr(member, source.read(member))


def _add_models(top: Path) -> None:
    shutil.copytree(models.build(), top / bundled.TEST_MODELS)
    for pattern in BENCHMARK_MODELS:
        for file in _workers.models().glob(pattern):
            files.place(file, top / bundled.BENCHMARK_MODELS / file.name)


def _add_scripts(top: Path) -> None:
    files.copy_sources(ROOT / "tools/dev", top / "tools/dev")
    (top / "tools/dev/bundled/run").rename(top / "run")
    files.place(files.LICENSE, top / "LICENSE")
    commit = process.transcript(["git", "describe", "--always", "--dirty"])
    manifest = {
        "source": f"{files.version()} {commit.stdout if commit.returncode == 0 else ''}".strip(),
        "official_binding": pins.pin("maven", "onnxruntime-gpu").split(":")[2],
    }
    (top / bundled.MANIFEST).write_text(json.dumps(manifest))
