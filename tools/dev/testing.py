"""`./dev test`: runs suites on their targets and adds up the results."""

import time
import traceback
from collections.abc import Mapping, Sequence

from tools.dev import discovery, process, targets
from tools.dev.process import DevError
from tools.dev.suites import Counts, Request, Suite


def known_suites() -> dict[str, Suite]:
    """Every suite, by name."""
    return {name: module.SUITE for name, module in discovery.modules("tools.dev.suites").items()}


def plan(
    known: Mapping[str, Suite], names: Sequence[str], on: str | None
) -> list[tuple[str, str | None]]:
    """The pairs of suite and target to run. A suite without targets is paired with None."""
    defaults = [name for name, suite in known.items() if suite.default]
    runs: list[tuple[str, str | None]] = []
    for name, suite in discovery.choose("suite", known, names or defaults).items():
        if not suite.targets:
            if names or on is None:
                runs.append((name, None))
        elif on is None:
            runs += [(name, each) for each in suite.targets if each in targets.WITHOUT_HARDWARE]
        elif on in suite.targets:
            runs.append((name, on))
        elif names:
            raise DevError(f"{name} does not run on {on}, only on {', '.join(suite.targets)}")
    if not runs:
        raise DevError("there is no suite to run")
    return runs


def run(
    known: Mapping[str, Suite], names: Sequence[str], on: str | None, arguments: Sequence[str]
) -> int:
    """Runs every planned suite, whatever the earlier ones did, and returns the exit status."""
    may_skip = on is None and not process.in_ci()
    total = Counts()
    summary = []
    for name, target in plan(known, names, on):
        title = f"{name} on {target}" if target else name
        print(f"\n== {title}", flush=True)
        start = time.monotonic()
        if target and (reason := _why_unavailable(target)):
            print(f"{target} cannot be set up: {reason}")
            counts = Counts(skipped=1) if may_skip else Counts(failed=1)
        else:
            counts = _run_suite(known[name], Request(target or "cpu", arguments))
        total += counts
        verdict = "FAILED" if counts.failed else "ok" if counts.passed else "SKIPPED"
        summary.append(f"{verdict:8}{title:28}{time.monotonic() - start:7.1f} s   {counts}")
    print("", *summary, "", total, sep="\n")
    return 1 if total.failed or not total.passed else 0


def _why_unavailable(target: str) -> str | None:
    try:
        targets.prepare(target)
    except DevError as error:
        return str(error)
    return None


def _run_suite(suite: Suite, request: Request) -> Counts:
    try:
        counts = suite.run(request)
    except DevError as error:
        print(error)
        return Counts(failed=1)
    except Exception:
        traceback.print_exc()
        return Counts(failed=1)
    if not counts.passed and not counts.failed:
        print("no test ran")
        return counts + Counts(failed=1)
    return counts
