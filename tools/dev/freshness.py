"""Locks, hashes and stamps: work is done once, by one process, until its inputs change."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.dev.process import say

GENERATED_FOLDERS = {"__pycache__", "target"}


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes out of `path`. The lock ends with the process that holds it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f"{path.name}.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another process to finish with {path.name}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def files_under(*folders: Path) -> list[Path]:
    """The source files in some folders, sorted, without hidden files and build output."""
    found = []
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = [
                child for child in children if child not in GENERATED_FOLDERS and child[0] != "."
            ]
            found += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(found)


def fingerprint(inputs: Iterable[str | Path]) -> str:
    """A hash of some strings, and of the names and contents of some files."""
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(os.fsencode(item) + b"\0")
        if isinstance(item, Path):
            digest.update(hashlib.sha256(item.read_bytes()).digest())
    return digest.hexdigest()[:16]


def is_current(stamp: Path, key: str) -> bool:
    """Whether a stamp file records this key."""
    try:
        return stamp.read_text() == key
    except FileNotFoundError:
        return False


def refresh(stamp: Path, inputs: Iterable[str | Path], work: Callable[[], None]) -> None:
    """Does the work unless it last succeeded on the same inputs."""
    key = fingerprint(inputs)
    if is_current(stamp, key):
        return
    with locked(stamp):
        if not is_current(stamp, key):
            stamp.unlink(missing_ok=True)
            work()
            stamp.write_text(key)
