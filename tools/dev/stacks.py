"""Finds the processes that this one has started, and shows what their threads are doing."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.dev import jdk, process

PROC = Path("/proc")
# Reading the symbols of ONNX Runtime's CUDA provider takes a debugger a while.
TOOL_SECONDS = 120
GDB = ("-batch", "-nx", "-iex", "set debuginfod enabled off", "-ex", "thread apply all bt 60")


class Process(NamedTuple):
    pid: int
    parent: int
    name: str


def descendants() -> list[Process]:
    """The children of this process and theirs, parents first."""
    everything = list(_from_proc() if PROC.is_dir() else _from_ps())
    found = [each for each in everything if each.parent == os.getpid()]
    for parent in found:
        found += [each for each in everything if each.parent == parent.pid]
    return found


def describe(target: Process) -> str:
    """The Java stacks of a JVM, and the native ones of any process."""
    parts = [f"-- process {target.pid}: {target.name}"]
    if target.name == "java":
        try:
            parts.append(_ask([jdk.home() / "bin/jcmd", str(target.pid), "Thread.print"]))
        except process.DevError as error:
            parts.append(f"no Java stacks: {error}")
    gdb = shutil.which("gdb")
    native = _ask([gdb, *GDB, "-p", str(target.pid)]) if gdb else "install gdb for native stacks"
    parts.append(native)
    if "\n#0 " not in native:
        parts += _waits(target.pid)
    return "\n".join(parts)


def _ask(command: process.Command) -> str:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=TOOL_SECONDS,
            check=False,
        ).stdout.rstrip()
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)


def _waits(pid: int) -> Iterator[str]:
    """What Linux says of each thread without a debugger, or where one may not attach."""
    with contextlib.suppress(OSError):
        for thread in sorted((PROC / f"{pid}/task").iterdir()):
            name, state, _ = _stat(thread)
            wait = (thread / "wchan").read_text() if (thread / "wchan").exists() else "0"
            place = "" if wait in {"", "0"} else f" in {wait}"
            yield f"thread {thread.name} ({name}): state {state}{place}"


def _stat(folder: Path) -> tuple[str, str, int]:
    """A name, which may hold any character, a state and a parent."""
    start, _, rest = (folder / "stat").read_text(errors="replace").rpartition(") ")
    state, parent = rest.split()[:2]
    return start.partition("(")[2], state, int(parent)


def _from_proc() -> Iterator[Process]:
    for folder in PROC.glob("[0-9]*"):
        # It may have ended meanwhile.
        with contextlib.suppress(OSError, ValueError):
            name, _, parent = _stat(folder)
            yield Process(int(folder.name), parent, name)


def _from_ps() -> Iterator[Process]:
    for line in process.output(["ps", "-A", "-o", "pid=,ppid=,comm="]).splitlines():
        pid, parent, program = line.split(maxsplit=2)
        if Path(program).name != "ps":
            yield Process(int(pid), int(parent), Path(program).name)
