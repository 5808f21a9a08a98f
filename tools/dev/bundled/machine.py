"""Makes a target of the folders of ONNX Runtime and CUDA that the user names."""

import dataclasses
import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.dev import bundled, process
from tools.dev.paths import ROOT
from tools.dev.process import DevError
from tools.dev.targets import Target

COMMAND = ROOT / bundled.PROGRAMS / "ortbind"


@dataclass(frozen=True)
class Machine:
    target: Target
    onnxruntime_version: str
    scratch: Path


def prepare(device: str, onnxruntime: Path, cuda: Sequence[Path], scratch: Path) -> Machine:
    """Asks the device what it is, so that the simulator can never pass for a GPU."""
    target = Target(
        name=device,
        device="cuda:0" if device == "cuda" else device,
        description="",
        onnxruntime=_link_runtime(onnxruntime, scratch / "onnxruntime"),
        library_path=[ROOT / bundled.LIBRARIES, *_library_folders(cuda)],
        variables={
            "ORTBIND_LIBRARY": str(ROOT / bundled.CORE),
            "ORTBIND_TEST_MODELS": str(ROOT / bundled.TEST_MODELS),
        },
    )
    result = process.attempt(
        [COMMAND, "devices", "--json"], env=target.runtime_environment(), stdout=subprocess.PIPE
    )
    process.check(result)
    report = json.loads(result.stdout)
    found = next(each for each in report["devices"] if each["name"] in {device, target.device})
    if not found["available"]:
        raise DevError(found["detail"])
    name, description = device, f"{target.device}, {found['detail']}"
    if found["detail"].startswith("CUDA simulator"):
        name, description = "cuda-sim", f"{description}, not a GPU"
    target = dataclasses.replace(target, name=name, description=description)
    return Machine(target, report["onnxruntime"]["version"], scratch)


def _link_runtime(source: Path, folder: Path) -> Path:
    """The official binding wants one folder with its JNI library, and names without versions."""
    links = {
        file.name.partition(".so")[0] + ".so": file.resolve()
        for file in sorted(source.glob("libonnxruntime*.so*"))
    }
    if "libonnxruntime.so" not in links:
        raise DevError(f"{source} is not a folder with a libonnxruntime.so, of any version")
    jni = bundled.GPU_JNI if "libonnxruntime_providers_cuda.so" in links else bundled.CPU_JNI
    links[jni.name] = ROOT / jni
    folder.mkdir()
    for name, file in links.items():
        (folder / name).symlink_to(file)
    return folder / "libonnxruntime.so"


def _library_folders(roots: Sequence[Path]) -> list[Path]:
    folders = []
    for root in roots:
        libraries = sorted(root.resolve().rglob("libcu*.so.*"))
        # A toolkit's stubs are for linking, and would hide the driver.
        found = [file.parent for file in libraries if file.parent.name not in {"stubs", "compat"}]
        if not found:
            raise DevError(f"there is no library of CUDA's in or below {root}")
        folders += found
    return list(dict.fromkeys(folders))
