"""Fuzzes the parsers. Arguments name programs to run alone, or are libFuzzer's own flags.

By default each makes a fixed number of runs from a fixed seed. For a longer search:
`./dev test fuzz -- graph_scan -runs=-1 -max_total_time=600 -seed=0`.
"""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from tools.dev import cmake, discovery, models, onnxruntime, process
from tools.dev.fetch import conda, pip
from tools.dev.languages import raku
from tools.dev.paths import BUILD, ROOT
from tools.dev.suites import Counts, Request, Suite

FOLDER = BUILD / "fuzz"
FLAGS = ("-seed=1", "-runs=10000", "-timeout=60", f"-artifact_prefix={FOLDER}/")
WRITE_ARRAYS = """
import numpy
for number, dtype in enumerate(["<f4", ">i8", "?", "<U3", "S2", "<f2"]):
    numpy.save(str(number), numpy.ones((2, 3), dtype, order="CF"[number % 2]))
"""
WRITE_ARCHIVES = """
import numpy
for number, save in enumerate([numpy.savez, numpy.savez_compressed]):
    save(str(number), x=numpy.arange(40, dtype="i2"), words=numpy.array(["a", "bc"]))
"""
WRITE_MESSAGES = """
import numpy, onnx
from onnx import helper, numpy_helper
from pathlib import Path
row = numpy.ones(2, "f4")
messages = [helper.make_tensor("t", kind, [1, 3], [1, 0, 1]) for kind in (1, 3, 7, 9, 10, 11, 22)]
messages += [numpy_helper.from_array(array, "t") for array in (row, numpy.array(["a"], object))]
messages += [numpy_helper.from_list([row, row]), numpy_helper.from_optional([row])]
messages += [numpy_helper.from_list([{numpy.int64(1): numpy.array(2, "f4")}])]
for number, message in enumerate(messages):
    Path(str(number)).write_bytes(message.SerializeToString())
"""


def seed_options(corpus: Path) -> None:
    (corpus / "options").write_bytes(b"a\0true\0b.c\0-5\0b.c\x009223372036854775807")


def seed_device_names(corpus: Path) -> None:
    (corpus / "name").write_text("Cuda-pinned:12")


def seed_reductions(corpus: Path) -> None:
    (corpus / "pooled").write_text("top_k(normalize(mean(hidden, mask, -2)), 5)")
    (corpus / "odd").write_text("argmax(last( scores (raw, 0) , 7))")


def seed_models(corpus: Path) -> None:
    for model in models.build().glob("*.onnx"):
        shutil.copy(model, corpus)


def seed_arrays(corpus: Path) -> None:
    process.run([pip.python("python"), "-c", WRITE_ARRAYS], cwd=corpus)


def seed_archives(corpus: Path) -> None:
    process.run([pip.python("python"), "-c", WRITE_ARCHIVES], cwd=corpus)


def seed_messages(corpus: Path) -> None:
    process.run([pip.python("python"), "-c", WRITE_MESSAGES], cwd=corpus)


def seed_literals(corpus: Path) -> None:
    for number, text in enumerate(["[[1,-2],[3,4e2]]", '["NaN","a"]', "[true,0.5]", "[[]]", "7"]):
        (corpus / str(number)).write_text(text)


def seed_recordings(corpus: Path) -> None:
    for file in raku.wav_files().glob("*.wav"):
        if file.stat().st_size < 4096:
            shutil.copy(file, corpus)


# The programs of tests/fuzz, each with what writes its first inputs, and with the
# length of its longest.
FUZZERS: dict[str, tuple[Callable[[Path], None], int]] = {
    "options": (seed_options, 96),
    "device_name": (seed_device_names, 64),
    "reduction": (seed_reductions, 96),
    "graph_scan": (seed_models, 40_000),
    "npy": (seed_arrays, 1024),
    "npz": (seed_archives, 1024),
    "pb": (seed_messages, 256),
    "literal": (seed_literals, 160),
    "wav": (seed_recordings, 4096),
}


def run(request: Request) -> Counts:
    flags = [word for word in request.arguments if word.startswith("-")]
    names = [word for word in request.arguments if word not in flags]
    settings = {
        "CMAKE_CXX_COMPILER": conda.environment("clang") / "bin/clang++",
        "ORTBIND_ONNXRUNTIME_INCLUDE_DIR": onnxruntime.headers(),
        "ORTBIND_CLI_INCLUDE_DIR": conda.environment("cli-libraries") / "include",
    }
    cmake.build_project(ROOT / "tests/fuzz", FOLDER, settings)

    counts = Counts()
    for name, (seed, length) in discovery.choose("fuzzer", FUZZERS, names or [*FUZZERS]).items():
        with tempfile.TemporaryDirectory() as corpus:
            seed(Path(corpus))
            result = process.transcript([*_command(name), f"-max_len={length}", *flags, corpus])
        passed = result.returncode == 0
        print(f"{name}:", *result.stdout.splitlines()[-1 if passed else -80 :], sep="\n  ")
        counts += Counts(passed=1) if passed else Counts(failed=1)
    return counts


def _command(name: str) -> process.Command:
    script = ROOT / f"tests/fuzz/{name}_fuzzer.raku"
    if script.exists():
        # A run in Raku takes about a hundred times as long.
        return [raku.programs() / "raku", "-I", raku.DISTRIBUTION, script, *FLAGS, "-runs=1000"]
    return [FOLDER / f"bin/{name}_fuzzer", *FLAGS]


SUITE = Suite("libFuzzer on each parser, briefly", run, lane="other")
