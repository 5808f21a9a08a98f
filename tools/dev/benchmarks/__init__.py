"""The benchmarks of `./dev bench`. Each module here defines `BENCHMARK`, named by its file."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from tools.dev.targets import Target

T = TypeVar("T")


@dataclass
class Effort:
    """How hard this run tries. A quick run only shows that the benchmarks work and agree."""

    quick: bool = False

    def choose(self, *, full: T, quick: T) -> T:
        return quick if self.quick else full


EFFORT = Effort()


class Spread(NamedTuple):
    """The median of some samples, with their lower and upper quartiles."""

    median: float
    low: float
    high: float

    @staticmethod
    def of(samples: Sequence[float]) -> "Spread":
        if len(samples) == 1:
            return Spread(samples[0], samples[0], samples[0])
        low, median, high = statistics.quantiles(samples, n=4, method="inclusive")
        return Spread(median, low, high)


@dataclass(frozen=True)
class Row:
    """One comparison. Its score is ours divided by the peer's, or just ours if there is no peer.

    Sample i of both sides comes from the same round, and the score is the median over the rounds
    of their ratio, which cancels the drift of a busy machine.
    """

    work: str
    unit: str
    ours: Sequence[float]
    peer: str | None = None
    theirs: Sequence[float] = ()
    # Scores times as the peer's divided by ours: "so many times as fast".
    speedup: bool = False
    at_most: float | None = None
    at_least: float | None = None
    # For "no slower than", where both sides may be doing the very same work: the goal is also met
    # if the bound lies between the quartiles, and the row then says that it is a tie.
    may_tie: bool = False
    # Puts a row of speed-up into the chart, under this short label.
    headline: str | None = None
    # Whether it stands in the first part of the chart, before the cost of a call.
    real_model: bool = False

    def __post_init__(self) -> None:
        if not self.ours:
            raise ValueError(f"{self.work}: there are no samples")
        if len(self.theirs) != (len(self.ours) if self.peer else 0):
            raise ValueError(f"{self.work}: a peer needs a name and one sample for each of ours")
        if self.peer and min(self.ours if self.speedup else self.theirs) <= 0:
            raise ValueError(f"{self.work}: cannot divide by a sample that is not positive")

    @property
    def score(self) -> Spread:
        if not self.peer:
            return Spread.of(self.ours)
        above, below = (self.theirs, self.ours) if self.speedup else (self.ours, self.theirs)
        return Spread.of([a / b for a, b in zip(above, below, strict=True)])

    @property
    def verdict(self) -> str:
        """One of met, tie and missed; empty for a row that only informs."""
        if self.at_most is None and self.at_least is None:
            return ""
        score = self.score
        if self.may_tie and self._allows(score.low) != self._allows(score.high):
            return "tie"
        return "met" if self._allows(score.median) else "missed"

    def _allows(self, score: float) -> bool:
        low_enough = self.at_most is None or score <= self.at_most
        return low_enough and (self.at_least is None or score >= self.at_least)


@dataclass(frozen=True)
class Benchmark:
    """Rows that `run` measures, once per target. Never time anything on `cuda-sim`."""

    summary: str
    run: Callable[[Target], Iterable[Row]]
    targets: Sequence[str] = ("cpu",)
    default: bool = True
    # Further targets, for quick runs alone: they show that a benchmark for a GPU works.
    rehearsals: Sequence[str] = ()


def interleave(rounds: int, sides: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Measures each side once a round, with a different side going first each time."""
    samples: dict[str, list[T]] = {name: [] for name in sides}
    order = list(sides)
    for _ in range(EFFORT.choose(full=rounds, quick=min(rounds, 2))):
        for name in order:
            samples[name].append(sides[name]())
        order.append(order.pop(0))
    return samples
