"""`./dev test`: runs suites on their targets and adds up the results."""

import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from tools.dev import discovery, lanes, planning, process, time_limit
from tools.dev.planning import Step
from tools.dev.process import DevError
from tools.dev.suites import Counts, Request, Suite


class Outcome(NamedTuple):
    """How one suite ended on one target. As text, it is a line of the summary."""

    step: Step
    counts: Counts
    seconds: float

    def __str__(self) -> str:
        verdict = "FAILED" if self.counts.failed else "ok" if self.counts.passed else "SKIPPED"
        return f"{verdict:8}{self.step!s:32}{self.seconds:7.1f} s   {self.counts}"


def known_suites() -> dict[str, Suite]:
    """Every suite, by name."""
    return {name: module.SUITE for name, module in discovery.modules("tools.dev.suites").items()}


def run(
    known: Mapping[str, Suite], names: Sequence[str], on: str | None, arguments: Sequence[str]
) -> int:
    """Runs every planned suite, whatever the earlier ones did, and returns the exit status."""
    may_skip = on is None and not process.in_ci()
    steps = planning.plan("suite", known, names, on)
    jobs: dict[str, list[Callable[[], Outcome]]] = {}
    for step in steps:
        suite = known[step.name]
        lane = suite.lane if process.jobs() > 1 else "only"
        jobs.setdefault(lane, []).append(partial(_run_step, step, suite, arguments, may_skip))
    first, *others = jobs.values()
    outcomes = lanes.run([first, *others]) if others else [job() for job in first]

    outcomes.sort(key=lambda outcome: steps.index(outcome.step))
    total = sum((outcome.counts for outcome in outcomes), Counts())
    print("", *outcomes, "", total, sep="\n")
    return 1 if total.failed or not total.passed else 0


def _run_step(step: Step, suite: Suite, arguments: Sequence[str], may_skip: bool) -> Outcome:
    print(f"\n== {step}", flush=True)
    start = time.monotonic()
    if obstacle := step.obstacle():
        print(obstacle)
        counts = Counts(skipped=1) if may_skip else Counts(failed=1)
    else:
        counts = _run_suite(suite, Request(step.target or "cpu", arguments))
    return Outcome(step, counts, time.monotonic() - start)


def _run_suite(suite: Suite, request: Request) -> Counts:
    try:
        with time_limit.enforced(time_limit.seconds(suite.minutes)):
            counts = suite.run(request)
    except (DevError, time_limit.TimeLimitExceeded) as error:
        print(error)
        return Counts(failed=1)
    except Exception:
        traceback.print_exc()
        return Counts(failed=1)
    if not counts.passed and not counts.failed:
        print("no test ran")
        return counts + Counts(failed=1)
    return counts
