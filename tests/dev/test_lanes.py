"""Lanes start processes that outlive a test, so this file runs itself as a program."""

import sys
import time
from functools import partial
from pathlib import Path

from tools.dev import process, testing
from tools.dev.suites import Counts, Suite


def meet(mine, others, counts, _):
    """Ends only if another suite runs at the same time."""
    print(f"{mine.name} waits")
    mine.touch()
    while not others.exists():
        time.sleep(0.01)
    process.run(["echo", f"{mine.name} ends"])
    return counts


def run_two_lanes(folder):
    left, right = folder / "left", folder / "right"
    known = {
        "left": Suite("", partial(meet, left, right, Counts(passed=2)), minutes=1),
        "right": Suite("", partial(meet, right, left, Counts(failed=1)), minutes=1, lane="other"),
    }
    return testing.run(known, [], None, [])


def test_lanes_run_side_by_side_and_keep_their_output_apart(monkeypatch, tmp_path):
    monkeypatch.setenv("ORTBIND_JOBS", "2")
    result = process.transcript([sys.executable, "-m", "tests.dev.test_lanes", tmp_path])
    assert "== left\nleft waits\nleft ends\n" in result.stdout
    assert "== right\nright waits\nright ends\n" in result.stdout
    assert result.stdout.endswith("\n2 passed, 1 failed\n")
    assert result.returncode == 1


if __name__ == "__main__":
    sys.exit(run_two_lanes(Path(sys.argv[1])))
