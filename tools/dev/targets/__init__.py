"""The devices that tests and benchmarks run on. Each module here has `prepare() -> Target`."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tools.dev import cmake, discovery, models, process
from tools.dev.paths import ROOT
from tools.dev.process import Environment

WITHOUT_HARDWARE = ("cpu", "webgpu", "cuda-sim")
ALL = (*WITHOUT_HARDWARE, "cuda")


@dataclass(frozen=True)
class Target:
    """A build of ONNX Runtime with what it needs to reach one device."""

    name: str
    device: str
    # What the device really is; printed beside every measurement.
    description: str
    onnxruntime: Path
    library_path: Sequence[Path] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    def runtime_environment(self) -> Environment:
        """The environment for a program that needs only ONNX Runtime and the device."""
        env = process.environment()
        env["ORTBIND_TEST_TARGET"] = self.name
        env["ORTBIND_TEST_DEVICE"] = self.device
        env["ORTBIND_ONNXRUNTIME"] = str(self.onnxruntime)
        env.update(self.variables)
        process.prepend(env, "LD_LIBRARY_PATH", *self.library_path)
        return env

    def environment(self, variant: str = "release") -> Environment:
        """The environment for tests: also builds and names the core and the test models."""
        env = self.runtime_environment()
        env["ORTBIND_TEST_MODELS"] = str(models.build())
        if (ROOT / "src/CMakeLists.txt").exists():
            env["ORTBIND_LIBRARY"] = str(cmake.library(variant))
        return env


@functools.cache
def prepare(name: str) -> Target:
    """Fetches and builds what a target needs, or raises a DevError that says why it cannot."""
    module = discovery.choose("target", discovery.modules(__name__), [name])[name]
    target: Target = module.prepare()
    return target
