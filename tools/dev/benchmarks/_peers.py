"""The names of the peers, and the sides that several benchmarks share."""

import dataclasses
import functools
import os
from collections.abc import Mapping
from pathlib import Path

from tools.dev import freshness, jdk, maven, process
from tools.dev.benchmarks import _workers
from tools.dev.benchmarks._race import OURS
from tools.dev.benchmarks._workers import Settings, Side, java, native, python
from tools.dev.paths import BUILD
from tools.dev.process import DevError
from tools.dev.targets import Target

FLOOR = "the floor"
FLOOR_WITH_COPIES = "the floor plus two memcpys"
LIMIT = "the limit"
# The share of the limit's speed that the batcher and the generator should reach.
OF_THE_LIMIT = 0.9
CPP = "ortbind from C++"
OFFICIAL_ARRAYS = "the official binding with arrays"
OFFICIAL_BEST = "the official binding at its best"
JYUZAWA = "com.jyuzawa"
PYTHON = "Python's IOBinding"
THROUGH_HOST = "the same through the host"


def place(target: Target) -> str:
    """For the chart, where a software driver must not pass for a GPU."""
    return "webgpu (software driver)" if target.name == "webgpu" else target.name


def without_kernels(simulator: Target) -> Target:
    """The simulator, set to pass over the kernels that it cannot run. Results are then garbage."""
    # Before ONNX Runtime launches its XQA kernel, it reads a size out of the GPU's code.
    variables = {**simulator.variables, "CUDA_SIM_LEDGER_ONLY": "1", "ORT_ENABLE_XQA": "0"}
    return dataclasses.replace(simulator, variables=variables)


def floats(model: str, count: int, ports: int = 0) -> Settings:
    """Work for the sides of `bound_sides`: x and y, or so many numbered ones, of `count` floats."""
    suffixes = [str(index) for index in range(ports)] or [""]
    return {
        "model": _workers.models() / f"{model}.onnx",
        "inputs": ",".join(f"x{suffix}" for suffix in suffixes),
        "outputs": ",".join(f"y{suffix}" for suffix in suffixes),
        "input_type": "float32",
        "input_shape": count,
        "output_shape": count,
    }


def decoding(model: Path, *, heads: int, batch: int, tokens: int, stride: int) -> Settings:
    """Work for the sides of `decoding_sides`. A turn is one step, of `stride` tokens."""
    cache = {"heads": heads, "head": 64, "batch": batch}
    return {"model": model, **cache, "tokens": tokens, "stride": stride, "turn": 0}


def bound_sides(target: Target, jyuzawa_side: str = "Bound") -> dict[str, Side]:
    """Every way to run a model of fixed shapes."""
    sides = {
        OURS: java("FixedShapes.Ortbind"),
        OFFICIAL_BEST: java("FixedShapes.OfficialPinned"),
        OFFICIAL_ARRAYS: java("FixedShapes.OfficialArrays"),
    }
    if target.device == "cpu":
        sides |= {FLOOR: native("floor/bound"), **jyuzawa(jyuzawa_side), PYTHON: python("bound")}
    return sides


def decoding_sides(target: Target) -> dict[str, Side]:
    """Every way to decode. com.jyuzawa has none: it refuses the empty cache of the first run."""
    sides = {OURS: java("Decoding.Ortbind"), OFFICIAL_BEST: java("Decoding.Official")}
    if target.device == "cpu":
        sides |= {FLOOR: native("floor/decoding"), PYTHON: python("decoding")}
    return sides


def jyuzawa(name: str) -> Mapping[str, Side]:
    """A side of the other FFM binding, or none if its jar cannot be had."""
    classpath = _jyuzawa_classpath()
    side = dataclasses.replace(java(f"Jyuzawa.{name}"), classpath=classpath)
    return {JYUZAWA: side} if classpath else {}


@functools.cache
def _jyuzawa_classpath() -> tuple[Path, ...]:
    try:
        jar = Path(os.environ.get("ORTBIND_JYUZAWA_JAR") or maven.artifact("jyuzawa")).resolve()
    except DevError:
        print(f"{JYUZAWA} is left out: Maven cannot fetch it, and ORTBIND_JYUZAWA_JAR is not set")
        return ()
    if not jar.is_file():
        raise DevError(f"ORTBIND_JYUZAWA_JAR names {jar}, which is not a file")
    classes = BUILD / "bench/jyuzawa"
    classpath = os.pathsep.join(map(str, [*_workers.java_classpath(), jar]))
    sources = freshness.files_under(maven.JAVA / "benchmarks/src/jyuzawa")
    process.run([jdk.home() / "bin/javac", "-proc:none", "-cp", classpath, "-d", classes, *sources])
    return classes, jar
