"""What Raku adds: to a run on large arrays, and to the start of a program."""

import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tools.dev import cmake, freshness, process
from tools.dev.benchmarks import Benchmark, Row, _peers, interleave
from tools.dev.benchmarks._peers import CPP, FLOOR_WITH_COPIES
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import Side, native
from tools.dev.languages import raku
from tools.dev.paths import BUILD
from tools.dev.targets import Target

INSTALL = "$*REPO.install(Distribution::Path.new($*CWD))"


def run(target: Target) -> Iterator[Row]:
    # A turn is long enough to hold several of the collections that free the results.
    work = {**_peers.floats("one_node", 1_000_000), "turn": 100}
    # MoarVM's compiler needs a few hundred calls.
    schedule = Schedule(launches=3, rounds=10, warm_up=10)
    sides = {OURS: Side("raku", "new"), CPP: native("ortbind/arrays")}
    label = "a million floats in from Raku, and out as a new native array"
    yield Times(label, race(target, sides, work, schedule)).cost(CPP, at_most=3)

    sides = {OURS: Side("raku", "reused"), FLOOR_WITH_COPIES: native("floor/copying")}
    label = "the same through a binding, into a native array that is reused"
    yield Times(label, race(target, sides, work, schedule)).cost(FLOOR_WITH_COPIES, at_most=3)

    repository = _installed()
    programs = {"with": "use ONNXRuntime", "without": "Nil"}
    clocks = {name: partial(_time, repository, code) for name, code in programs.items()}
    _time(repository, programs["with"])
    times = interleave(15, clocks)
    added = [a - b for a, b in zip(times["with"], times["without"], strict=True)]
    yield Row("what `use ONNXRuntime` adds to Raku's start-up", "s", added, at_most=0.3)


def _installed() -> str:
    """The distribution as users have it. From a folder, Raku hashes the sources at each start."""
    folder = BUILD / "bench/raku"
    repository = f"inst#{folder / 'installed'}"

    def install() -> None:
        process.say("installing the Raku distribution")
        shutil.rmtree(folder, ignore_errors=True)
        source = folder / "source"
        shutil.copytree(raku.DISTRIBUTION, source, ignore=shutil.ignore_patterns(".precomp"))
        (source / "resources/libraries").mkdir(parents=True, exist_ok=True)
        shutil.copy(cmake.library(), source / "resources/libraries")
        process.run([raku.programs() / "raku", f"-I{repository}", "-e", INSTALL], cwd=source)

    inputs: list[str | Path] = [str(raku.programs())]
    inputs += freshness.files_under(raku.DISTRIBUTION / "lib")
    freshness.refresh(BUILD / "stamps/raku-installed", inputs, install)
    return repository


def _time(repository: str, code: str) -> float:
    command: process.Command = [raku.programs() / "raku", "-e", code]
    env = process.environment() | {"RAKULIB": repository}
    start = time.perf_counter()
    process.run(command, env=env)
    return time.perf_counter() - start


BENCHMARK = Benchmark("Raku against C++ on a million floats, and its start-up", run)
