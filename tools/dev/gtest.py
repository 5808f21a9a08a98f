"""Builds and runs the GoogleTest programs that CMake registers with ortbind_register_tests."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools.dev import cmake, process, targets
from tools.dev.paths import ROOT
from tools.dev.process import Environment
from tools.dev.suites import Counts, Request, junit_counts

SANITIZER_OPTIONS = {
    # The CUDA driver maps memory into the gap that ASan protects by default.
    # Tracking the thread-locals of loaded libraries crashes the leak check on glibc 2.36.
    "ASAN_OPTIONS": "protect_shadow_gap=0:allocator_may_return_null=1:intercept_tls_get_addr=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "LSAN_OPTIONS": "print_suppressions=0",
    "TSAN_OPTIONS": "halt_on_error=1",
}


def run(
    request: Request,
    variant: str,
    onnxruntime: Path | None = None,
    target: targets.Target | None = None,
) -> Counts:
    """Runs each program once, whole, because loading a device costs more than most tests do.

    An argument is a flag for GoogleTest, the name of a program to run alone, or a filter.
    `onnxruntime` is a library to use in place of the target's, and `target` replaces the request's.
    """
    env = with_sanitizer_options((target or request.target).environment(variant))
    if onnxruntime:
        env["ORTBIND_ONNXRUNTIME"] = str(onnxruntime)
    folder = cmake.configure(variant, ["tests"])
    names = _programs(folder, request.target_name)
    chosen = [word for word in request.arguments if word in names]
    flags = _flags([word for word in request.arguments if word not in names])
    cmake.build(*chosen, variant=variant, parts=["tests"])

    counts = Counts()
    for name in names:
        if chosen and name not in chosen:
            continue
        print(f"-- {name}")
        with tempfile.TemporaryDirectory() as scratch:
            report = f"--gtest_output=xml:{scratch}/report.xml"
            result = process.attempt([folder / "bin" / name, report, *flags], env=env, cwd=folder)
            found = junit_counts(Path(scratch).glob("*.xml"), result.returncode)
        if result.returncode != 0:
            print(f"{name} ended with status {result.returncode}")
        counts += found
    return counts


def _programs(folder: Path, target: str) -> list[str]:
    lines = map(str.split, (folder / "test_programs.txt").read_text().splitlines())
    return [name for name, *only_on in lines if not only_on or target in only_on]


def _flags(words: Sequence[str]) -> list[str]:
    patterns = [word for word in words if not word.startswith("--")]
    flags = ["--gtest_brief=1", *(word for word in words if word.startswith("--"))]
    return [*flags, f"--gtest_filter={':'.join(patterns)}"] if patterns else flags


def with_sanitizer_options(env: Environment) -> Environment:
    """Adds our options before the user's, and the suppressions in tests/sanitizers."""
    for variable, options in SANITIZER_OPTIONS.items():
        suppressions = (
            ROOT / "tests/sanitizers" / f"{variable.removesuffix('_OPTIONS').lower()}.supp"
        )
        extra = [f"suppressions='{suppressions}'"] if suppressions.exists() else []
        process.prepend(env, variable, options, *extra)
    return env
