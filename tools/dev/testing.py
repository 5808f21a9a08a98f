"""`./dev test`: runs suites on their targets and adds up the results."""

import time
import traceback
from collections.abc import Mapping, Sequence

from tools.dev import discovery, planning, process, time_limit
from tools.dev.process import DevError
from tools.dev.suites import Counts, Request, Suite


def known_suites() -> dict[str, Suite]:
    """Every suite, by name."""
    return {name: module.SUITE for name, module in discovery.modules("tools.dev.suites").items()}


def run(
    known: Mapping[str, Suite], names: Sequence[str], on: str | None, arguments: Sequence[str]
) -> int:
    """Runs every planned suite, whatever the earlier ones did, and returns the exit status."""
    may_skip = on is None and not process.in_ci()
    total = Counts()
    summary = []
    for step in planning.plan("suite", known, names, on):
        print(f"\n== {step}", flush=True)
        start = time.monotonic()
        if obstacle := step.obstacle():
            print(obstacle)
            counts = Counts(skipped=1) if may_skip else Counts(failed=1)
        else:
            counts = _run_suite(known[step.name], Request(step.target or "cpu", arguments))
        total += counts
        verdict = "FAILED" if counts.failed else "ok" if counts.passed else "SKIPPED"
        summary.append(f"{verdict:8}{step!s:32}{time.monotonic() - start:7.1f} s   {counts}")
    print("", *summary, "", total, sep="\n")
    return 1 if total.failed or not total.passed else 0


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
