"""Ends work that hangs, native code included, and prints where it was."""

import contextlib
import os
import signal
from collections.abc import Iterator

from tools.dev import stacks
from tools.dev.process import DevError

# Time for a suite to print what its killed programs wrote, before it is stopped itself.
GRACE_SECONDS = 5.0


class TimeLimitExceeded(BaseException):
    """Not an Exception, so that no code that it interrupts can take it for a failure of its own."""


def seconds(minutes: float) -> float:
    """The limit for work that asks for so many minutes. The user's setting wins, and 0 is none."""
    value = os.environ.get("ORTBIND_TIME_LIMIT")
    if value and not value.isdecimal():
        raise DevError(f"ORTBIND_TIME_LIMIT must be a number of seconds, not {value!r}")
    return int(value) if value else minutes * 60


@contextlib.contextmanager
def enforced(limit: float) -> Iterator[None]:
    """After `limit` seconds, prints the stacks of all child processes, kills them, and raises."""
    exceeded = TimeLimitExceeded(f"stopped after {limit:g} s; ORTBIND_TIME_LIMIT sets that limit")
    expired = False

    def on_alarm(*_: object) -> None:
        nonlocal expired
        is_first, expired = not expired, True
        children = stacks.descendants()
        if is_first:
            print(f"\nthe time limit of {limit:g} s has passed", flush=True)
            # From the leaves, which are the likely culprits.
            for child in reversed(children):
                print(stacks.describe(child), flush=True)
        for child in stacks.descendants():
            with contextlib.suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGKILL)
        # Again and again, since a suite's other threads may still start programs.
        signal.setitimer(signal.ITIMER_REAL, GRACE_SECONDS)
        if not is_first:
            raise exceeded

    previous = signal.signal(signal.SIGALRM, on_alarm)
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    if expired:
        raise exceeded
