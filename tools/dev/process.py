"""Runs child processes and reports progress and failure."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.dev.paths import ROOT

Command = Sequence[str | Path]
Environment = dict[str, str]

# Libraries that we run and that would otherwise report their use over the network.
NO_TELEMETRY = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPT_OUT_TRACKING": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


class DevError(Exception):
    """A failure whose message is all that the user needs; shown without a traceback."""


def say(message: str) -> None:
    """Prints progress on stderr, which leaves stdout to the program being run."""
    sys.stdout.flush()
    print(f"dev: {message}", file=sys.stderr, flush=True)


def in_ci() -> bool:
    """Whether anything that cannot be checked must count as a failure."""
    return os.environ.get("CI", "").lower() in {"true", "1"}


def jobs() -> int:
    """How many processes may run at once."""
    value = os.environ.get("ORTBIND_JOBS")
    if not value:
        return os.cpu_count() or 1
    if not value.isdecimal() or int(value) < 1:
        raise DevError(f"ORTBIND_JOBS must be a positive number, not {value!r}")
    return int(value)


def environment() -> Environment:
    """A new copy of the environment that every child starts from."""
    return {**os.environ, **NO_TELEMETRY}


def prepend(env: Environment, variable: str, *entries: str | Path) -> None:
    """Puts entries at the front of a search path such as PATH."""
    parts = [str(entry) for entry in (*entries, env.get(variable, "")) if entry]
    if parts:
        env[variable] = os.pathsep.join(parts)


def attempt(
    command: Command,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path = ROOT,
    stdout: int | None = None,
    stderr: int | None = None,
) -> subprocess.CompletedProcess[str]:
    """Runs a command and leaves its exit status to the caller."""
    sys.stdout.flush()
    try:
        return subprocess.run(
            command,
            env=environment() if env is None else env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise DevError(f"cannot run {command[0]}: {error.strerror}") from error


def transcript(
    command: Command, *, env: Mapping[str, str] | None = None, cwd: Path = ROOT
) -> subprocess.CompletedProcess[str]:
    """Like `attempt`, with both output streams collected in `stdout`."""
    return attempt(command, env=env, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def check(result: subprocess.CompletedProcess[str]) -> None:
    """Raises for a command that failed, with any output that was collected."""
    if result.returncode == 0:
        return
    line = shlex.join(str(word) for word in result.args)
    details = f"\n{result.stdout.rstrip()}" if result.stdout else ""
    raise DevError(f"exit status {result.returncode} from {line}{details}")


def run(
    command: Command,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path = ROOT,
    quiet: bool = False,
) -> None:
    """Runs a step that must succeed. Its output is progress; if quiet, shown only on failure."""
    if quiet:
        check(transcript(command, env=env, cwd=cwd))
    else:
        standard_error = 2
        check(attempt(command, env=env, cwd=cwd, stdout=standard_error))


def output(command: Command, *, env: Mapping[str, str] | None = None, cwd: Path = ROOT) -> str:
    """Runs a command that must succeed and returns its stdout."""
    result = attempt(command, env=env, cwd=cwd, stdout=subprocess.PIPE)
    check(result)
    return result.stdout
