"""The sides of a comparison, each in a process of its own that works only when it is asked to.

A worker's arguments are the name of a side, then the work as key=value. It answers its start and
each line of its input with "= NUMBER":

    time              nanoseconds a step, over `turn` milliseconds, or over one step if that is 0
    count NAME STEPS  how far a counter moves in so many steps
    latency           nanoseconds, at the 99th percentile of the last step's requests; Java only
    result            writes what the steps computed to the file `result`; the number of floats
"""

import array
import functools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tools.dev import bundled, cmake, freshness, jdk, maven, process
from tools.dev.fetch import pip
from tools.dev.languages import raku
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import DevError
from tools.dev.targets import Target

Settings = Mapping[str, object]

PACKAGE = "dev.ortbind.benchmarks"
DEFAULTS: Settings = {"threads": 1, "intra_op_threads": 1, "turn": 20, "graphs": "false"}
# Touched at the start, so that the heap neither faults while timed nor grows while measured.
JVM_OPTIONS = ("-XX:+UseG1GC", "-XX:+AlwaysPreTouch")


@dataclass(frozen=True)
class Side:
    """One way of doing the work: a class of java/benchmarks, or a name that bench/ knows."""

    language: str
    name: str
    settings: Settings = field(default_factory=dict)
    # For Java: what it needs beside java/benchmarks, and the size of its heap.
    classpath: tuple[Path, ...] = ()
    heap: str = "512m"
    # For Python: its program in bench/, and the entry of pins.toml that has its packages.
    script: str = "python_peer.py"
    packages: str = "python"


def java(name: str, **settings: object) -> Side:
    return Side("java", name, settings)


def native(name: str, **settings: object) -> Side:
    return Side("native", name, settings)


def python(name: str, **settings: object) -> Side:
    return Side("python", name, settings)


class Worker:
    """A running side."""

    def __init__(self, side: Side, child: subprocess.Popen[str], folder: Path) -> None:
        self.side = side
        self._child = child
        self._folder = folder
        self._answer()

    def time(self) -> float:
        return self._ask("time")

    def count(self, counter: str, steps: int) -> float:
        return self._ask(f"count {counter} {steps}")

    def slow_latency(self) -> float:
        return self._ask("latency")

    def steps(self, steps: int) -> None:
        self.count("nothing", steps)

    def result(self) -> "array.array[float]":
        self._ask("result")
        return array.array("f", (self._folder / "result").read_bytes())

    def resident_bytes(self) -> int:
        return self._memory("VmRSS")

    def peak_bytes(self) -> int:
        """The most that was resident since the start, or since `forget_peak`."""
        return self._memory("VmHWM")

    def forget_peak(self) -> None:
        Path(f"/proc/{self._child.pid}/clear_refs").write_text("5")

    def _memory(self, name: str) -> int:
        status = Path(f"/proc/{self._child.pid}/status")
        found = re.search(rf"{name}:\s*(\d+) kB", status.read_text() if status.exists() else "")
        if not found:
            raise DevError("resident memory is read from /proc, which only Linux has")
        return int(found[1]) * 1024

    def _ask(self, command: str) -> float:
        assert self._child.stdin
        # Past the buffer, which would raise again on closing if the worker has died.
        try:
            os.write(self._child.stdin.fileno(), f"{command}\n".encode())
        except BrokenPipeError:
            raise self._failure() from None
        return self._answer()

    def _answer(self) -> float:
        assert self._child.stdout
        for line in self._child.stdout:
            if line.startswith("= "):
                return float(line[2:])
        raise self._failure()

    def _failure(self) -> DevError:
        status = self._child.wait()
        log = (self._folder / "log").read_text(errors="replace").strip()
        return DevError(f"{self.side.language} {self.side.name} ended with status {status}\n{log}")


@contextmanager
def start(
    target: Target, side: Side, work: Settings, *, count_allocations: bool = False
) -> Iterator[Worker]:
    """Starts a side, and waits until its model is loaded."""
    env = target.runtime_environment() | {"ORTBIND_LIBRARY": str(_core())}
    if side.language == "python":
        process.prepend(env, "PYTHONPATH", ROOT)
    if count_allocations:
        env["LD_PRELOAD"] = str(_native_build() / "lib/libortbind_count_allocations.so")
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        place = {"device": target.device, "onnxruntime": target.onnxruntime}
        settings = {**DEFAULTS, **place, **work, **side.settings, "result": f"{scratch}/result"}
        command = [*_program(side, target), *(f"{key}={value}" for key, value in settings.items())]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, env=env, cwd=scratch, stdin=pipe, stdout=pipe, stderr=log, text=True
        ) as child:
            try:
                yield Worker(side, child, Path(scratch))
            finally:
                child.kill()


@functools.cache
def models() -> Path:
    """The folder of the models that tests/models/_benchmarks.py describes."""
    if bundled.is_running():
        return ROOT / bundled.BENCHMARK_MODELS
    folder = BUILD / "bench/models"
    interpreter = pip.python("python")
    sources = freshness.files_under(ROOT / "tests/models")
    command: process.Command = [interpreter, "-m", "tests.models._benchmarks", folder]
    freshness.refresh(folder / "built", [str(interpreter), *sources], lambda: process.run(command))
    return folder


@functools.cache
def java_classpath() -> list[Path]:
    if bundled.is_running():
        return bundled.classpath(bundled.JAVA_BENCHMARKS)
    return maven.classpath("benchmarks")


def _program(side: Side, target: Target) -> process.Command:
    if side.language == "native":
        return [_native_build() / "bin/ortbind_bench", side.name]
    if side.language == "python":
        return [pip.python(side.packages), ROOT / "bench" / side.script, side.name]
    if side.language == "raku":
        worker = ROOT / "bench/worker.raku"
        return [raku.programs() / "raku", "-I", raku.DISTRIBUTION, worker, side.name]
    classpath = [*java_classpath(), *side.classpath]
    return [
        *(bundled.java() if bundled.is_running() else jdk.java()),
        *JVM_OPTIONS,
        f"-Xms{side.heap}",
        f"-Xmx{side.heap}",
        # What JMH gives the processes that it starts itself.
        f"-XX:CompileCommandFile={classpath[0]}/META-INF/CompilerHints",
        # The peers load the very file that ortbind does.
        f"-Donnxruntime.native.path={target.onnxruntime.parent}",
        f"-Djava.library.path={target.onnxruntime.parent}",
        f"--class-path={os.pathsep.join(map(str, classpath))}",
        f"{PACKAGE}.Worker",
        f"{PACKAGE}.{side.name.replace('.', '$')}",
    ]


@functools.cache
def _core() -> Path:
    return ROOT / bundled.CORE if bundled.is_running() else cmake.library()


@functools.cache
def _native_build() -> Path:
    return cmake.build(parts=["bench"])
