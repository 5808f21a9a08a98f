"""The suites of `./dev test`. Each module here defines `SUITE`, and its file name names it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from tools.dev import targets
from tools.dev.targets import Target


@dataclass(frozen=True)
class Counts:
    """How many tests ended each way."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )

    def __str__(self) -> str:
        skipped = f", {self.skipped} skipped" if self.skipped else ""
        return f"{self.passed} passed, {self.failed} failed{skipped}"


@dataclass(frozen=True)
class Request:
    """One run of a suite."""

    # The CPU for a suite that names no targets.
    target_name: str
    # What followed `--` on the command line.
    arguments: Sequence[str]

    @property
    def target(self) -> Target:
        return targets.prepare(self.target_name)


@dataclass(frozen=True)
class Suite:
    """Tests that `run` runs once per target, or just once if there are no targets.

    A run that raises, or in which nothing passes, counts as a failure. So does one that takes more
    than `minutes`, which must allow for fetching and building everything on a slow, busy machine.

    The suites of one lane take turns, and the lanes run side by side. A suite that compiles or runs
    the classes in java/ must be in the lane "java", since all share Maven's output folders.
    """

    summary: str
    run: Callable[[Request], Counts]
    targets: Sequence[str] = ()
    default: bool = True
    minutes: float = 30
    lane: Literal["java", "other"] = "java"


def junit_counts(reports: Iterable[Path], status: int) -> Counts:
    """Reads the JUnit XML of GoogleTest, CTest, pytest or Surefire.

    `status` is the runner's exit status, which alone shows a crash or a leak after the last test.
    """
    counts = Counts()
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            outcomes = {child.tag for child in case}
            if outcomes & {"failure", "error"}:
                counts += Counts(failed=1)
            elif "skipped" in outcomes or case.get("status") in {"notrun", "disabled"}:
                counts += Counts(skipped=1)
            else:
                counts += Counts(passed=1)
    return counts + Counts(failed=1) if status != 0 and not counts.failed else counts
