"""Shows that the tests protect the guarantees. Arguments are the numbers of guarantees to try.

Each mutant's test must pass on a copy of the core, and fail once the mutant is applied to it.
"""

import shutil
from pathlib import Path

from tools.dev import cmake, gtest, onnxruntime, process, targets
from tools.dev.mutants import MUTANTS, Mutant
from tools.dev.paths import BUILD, ROOT
from tools.dev.suites import Counts, Request, Suite

COPY = BUILD / "mutants/source"
FOLDER = BUILD / "mutants/build"
# What `timeout` exits with: a test that hangs has shown nothing.
TIMED_OUT = 124


def run(request: Request) -> Counts:
    chosen = [m for m in MUTANTS if not request.arguments or str(m.guarantee) in request.arguments]
    programs = sorted({mutant.program for mutant in chosen})
    tests = cmake.build(*programs, variant="asan", parts=["tests"]) / "bin"
    _build(None)
    # The tests ask for the library by its versioned name, which only the install rules give it.
    for name in (tests.parent / "lib").glob("libortbind.so.*"):
        (FOLDER / "lib" / name.name).unlink(missing_ok=True)
        (FOLDER / "lib" / name.name).symlink_to("libortbind.so")
    healthy = {mutant: _status(mutant, tests) == 0 for mutant in chosen}

    counts = Counts()
    for mutant in chosen:
        if not healthy[mutant]:
            verdict = "DOES NOT PASS ON THE WHOLE CORE"
        else:
            _build(mutant)
            verdict = {0: "DOES NOT NOTICE", TIMED_OUT: "HANGS"}.get(
                _status(mutant, tests), "fails"
            )
        print(
            f"{mutant.guarantee:2}  without {mutant.without}: {mutant.test} {verdict}", flush=True
        )
        counts += Counts(passed=1) if verdict == "fails" else Counts(failed=1)
    return counts


def _build(mutant: Mutant | None) -> None:
    """Builds the copy with one mutant or none, touching only the files that differ."""
    shutil.rmtree(COPY / "cmake", ignore_errors=True)
    shutil.copytree(ROOT / "cmake", COPY / "cmake")
    shutil.copy2(ROOT / "CMakeLists.txt", COPY)
    wanted = {
        COPY / file.relative_to(ROOT): file.read_text("utf-8")
        for file in _files(ROOT / "src") + _files(ROOT / "include")
    }
    if mutant:
        file = COPY / "src" / mutant.file
        wanted[file] = mutant.apply(wanted[file])
    for file in set(_files(COPY / "src")) - wanted.keys():
        file.unlink()
    for file, text in wanted.items():
        if not file.exists() or file.read_text("utf-8") != text:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
    settings = {
        "CMAKE_BUILD_TYPE": "None",
        "ORTBIND_SANITIZE": "address",
        "ORTBIND_INSTALL": "OFF",
        "ORTBIND_ONNXRUNTIME_INCLUDE_DIR": str(onnxruntime.headers()),
        **{f"ORTBIND_BUILD_{part.upper()}": "OFF" for part in cmake.PARTS},
    }
    cmake.build_project(COPY, FOLDER, settings)


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _status(mutant: Mutant, tests: Path) -> int:
    """Runs the mutant's test on the copy. A test that does not exist counts as failed."""
    env = gtest.with_sanitizer_options(targets.prepare(mutant.target).environment("asan"))
    process.prepend(env, "LD_LIBRARY_PATH", FOLDER / "lib")
    command = ["timeout", "300", str(tests / mutant.program), f"--gtest_filter={mutant.test}"]
    result = process.transcript(command, env=env)
    return result.returncode or int("[  PASSED  ] 1 test." not in result.stdout)


SUITE = Suite(
    "takes out the mechanism of each guarantee; a test must fail", run, default=False, minutes=120
)
