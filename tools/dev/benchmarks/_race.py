"""Times the sides of a comparison in turns, and holds their results to each other."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from tools.dev.benchmarks import EFFORT, Row, _workers, interleave
from tools.dev.benchmarks._workers import Settings, Side, Worker
from tools.dev.process import DevError
from tools.dev.targets import Target

OURS = "ortbind"
# Of the largest value. Python's wheel is another build of the runtime, and may round otherwise.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Schedule:
    """Where a process's code and data happen to lie moves its speed by a few percent, for good.
    So the rounds are spread over several launches of every side.
    """

    launches: int = 5
    rounds: int = 12
    # Turns that add up to one sample, where steps differ in cost, as those of a decode do.
    turns: int = 1
    # Turns that are thrown away, and how many more Java gets for its compiler to finish.
    warm_up: int = 3
    java_warm_up: int = 40


@dataclass(frozen=True)
class Times:
    """Nanoseconds, by side."""

    work: str
    samples: Mapping[str, Sequence[float]]

    def cost(self, peer: str, **goal: Any) -> Row:
        """Our time as a multiple of the peer's."""
        return Row(self.work, "ns", self.samples[OURS], peer, self.samples[peer], **goal)

    def speedup(self, peer: str, **goal: Any) -> Row:
        return self.cost(peer, speedup=True, **goal)

    def speedups(self, *peers: str, **goal: Any) -> list[Row]:
        """Rows for those of the peers that took part."""
        return [self.speedup(peer, **goal) for peer in peers if peer in self.samples]

    def no_slower(self) -> list[Row]:
        peers = [name for name in self.samples if name != OURS]
        return self.speedups(*peers, at_least=1, may_tie=True)


def race(
    target: Target,
    sides: Mapping[str, Side],
    work: Settings,
    schedule: Schedule,
    *,
    tolerance: float | None = TOLERANCE,
) -> dict[str, list[float]]:
    """The samples of each side. Sample i of all the sides comes from the same round."""
    samples: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(EFFORT.choose(full=schedule.launches, quick=1)):
        with launch(target, sides, work, tolerance=tolerance) as workers:
            for name, found in time_rounds(workers, schedule).items():
                samples[name] += found
    return samples


@contextmanager
def launch(
    target: Target,
    sides: Mapping[str, Side],
    work: Settings,
    *,
    count_allocations: bool = False,
    tolerance: float | None = TOLERANCE,
) -> Iterator[dict[str, Worker]]:
    """Starts the sides, and afterwards checks that they all computed the same.

    No tolerance is for a device that computes nothing.
    """
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(
                _workers.start(target, side, work, count_allocations=count_allocations)
            )
            for name, side in sides.items()
        }
        yield workers
        results = {name: worker.result() for name, worker in workers.items()}
        if tolerance is not None:
            require_equal(results, tolerance)


def time_rounds(workers: Mapping[str, Worker], schedule: Schedule) -> dict[str, list[float]]:
    for worker in workers.values():
        extra = schedule.java_warm_up if worker.side.language == "java" else 0
        for _ in range(EFFORT.choose(full=schedule.warm_up + extra, quick=0)):
            worker.time()
    clocks = {name: worker.time for name, worker in workers.items()}
    turns = interleave(schedule.rounds * schedule.turns, clocks)
    return {
        name: [sum(times[i : i + schedule.turns]) for i in range(0, len(times), schedule.turns)]
        for name, times in turns.items()
    }


def require_equal(results: Mapping[str, Sequence[float]], tolerance: float = TOLERANCE) -> None:
    """Raises unless all the results are the first one, and that is something."""
    (first, expected), *others = results.items()
    if not any(expected) or not math.isfinite(sum(expected)):
        raise DevError(f"{first} computed nothing, or something that is not a number")
    for name, found in others:
        if found == expected:
            continue
        if len(found) != len(expected):
            raise DevError(f"{name} gave {len(found)} values, but {first} gave {len(expected)}")
        allowed = tolerance * max(map(abs, expected))
        for index, (a, b) in enumerate(zip(found, expected, strict=True)):
            if not abs(a - b) <= allowed:
                raise DevError(f"{name} and {first} disagree: value {index} is {a} against {b}")
