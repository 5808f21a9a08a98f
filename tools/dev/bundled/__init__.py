"""Where things are in what `./dev bundle` packs, relative to its top.

A bundle carries a copy of tools/dev, so that it runs the very benchmarks of `./dev bench`. In that
copy, ROOT is the top of the bundle, and nothing may be built or fetched.
"""

from pathlib import Path

from tools.dev.paths import ROOT

# JSON: what the bundle was made from, and the version of the official binding in it.
MANIFEST = Path("bundle.json")
PROGRAMS = Path("bin")
LIBRARIES = Path("lib")
CORE = LIBRARIES / "libortbind.so.1"
# The official binding's JNI libraries. Only the second can ask for the CUDA provider, and it loads
# with no other build of ONNX Runtime.
CPU_JNI = Path("java/cpu/libonnxruntime4j_jni.so")
GPU_JNI = Path("java/gpu/libonnxruntime4j_jni.so")
JAVA_RUNTIME = Path("java/runtime")
# Each holds the entries of a class path, which starts with the first in alphabetical order.
JAVA_TESTS = Path("java/tests")
JAVA_BENCHMARKS = Path("java/benchmarks")
TEST_MODELS = Path("models/tests")
BENCHMARK_MODELS = Path("models/benchmarks")

CORE_TESTS = ("cuda_tests", "cuda_plugin_tests")


def is_running() -> bool:
    """Whether this is the copy in a bundle."""
    return (ROOT / MANIFEST).exists()


def java() -> list[str | Path]:
    """The start of a command line that runs the bundle's Java."""
    return [ROOT / JAVA_RUNTIME / "bin/java", "--enable-native-access=ALL-UNNAMED"]


def classpath(folder: Path) -> list[Path]:
    return sorted((ROOT / folder).iterdir())
