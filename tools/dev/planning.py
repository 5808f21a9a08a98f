"""Decides which suites or benchmarks run on which targets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from tools.dev import discovery, targets
from tools.dev.process import DevError


class Work(Protocol):
    """What suites and benchmarks have in common."""

    @property
    def summary(self) -> str: ...
    @property
    def targets(self) -> Sequence[str]: ...
    @property
    def default(self) -> bool: ...


class Step(NamedTuple):
    """One piece of work on one target, or on None if it needs no target."""

    name: str
    target: str | None

    def __str__(self) -> str:
        return f"{self.name} on {self.target}" if self.target else self.name

    def obstacle(self) -> str | None:
        """Sets the target up, and says why if that cannot be done."""
        try:
            if self.target:
                targets.prepare(self.target)
        except DevError as error:
            return f"{self.target} cannot be set up: {error}"
        return None


def plan(kind: str, known: Mapping[str, Work], names: Sequence[str], on: str | None) -> list[Step]:
    """The steps for the named work, or the default work, on one target or all the usual ones."""
    defaults = [name for name, work in known.items() if work.default]
    steps = []
    for name, work in discovery.choose(kind, known, names or defaults).items():
        if not work.targets:
            if names or on is None:
                steps.append(Step(name, None))
        elif on is None:
            steps += [Step(name, each) for each in work.targets if each in targets.WITHOUT_HARDWARE]
        elif on in work.targets:
            steps.append(Step(name, on))
        elif names:
            raise DevError(f"{name} does not run on {on}, only on {', '.join(work.targets)}")
    if not steps:
        raise DevError(f"there is no {kind} to run")
    return steps


def describe(known: Mapping[str, Work]) -> None:
    """Prints a line for each piece of work."""
    width = max(map(len, known), default=0) + 2
    for name, work in known.items():
        where = f" [{', '.join(work.targets)}]" if work.targets else ""
        print(f"{name:{width}}{work.summary}{where}{'' if work.default else ' (only when named)'}")
