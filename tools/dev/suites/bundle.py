"""The bundle, unpacked outside the checkout and run there. Arguments go to pytest."""

import functools
from pathlib import Path

from tools.dev import bundle, process, pytest_runner
from tools.dev.paths import BUILD
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    env = request.target.runtime_environment() | {"ORTBIND_TEST_BUNDLE": str(_archive())}
    process.prepend(env, "ORTBIND_TEST_CUDA", *request.target.library_path)
    return pytest_runner.run("tests/bundle", request.arguments, env)


@functools.cache
def _archive() -> Path:
    return bundle.pack(BUILD / "bundle")


SUITE = Suite(
    "the bundle for a GPU, away from the checkout", run, ("cpu", "cuda-sim"), default=False
)
