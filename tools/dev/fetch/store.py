"""The folders of .deps, each named by a hash of what it holds."""

import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.dev.freshness import fingerprint, locked
from tools.dev.paths import DEPS
from tools.dev.process import say


def install(name: str, inputs: Sequence[str | Path], fill: Callable[[Path], None]) -> Path:
    """Returns the folder that `fill` made from these inputs, making it if need be.

    A changed pin gives a new folder, so nothing in use is ever modified. Environments record their
    own path and cannot be renamed into place; a marker, written last, makes a folder count.
    """
    folder = DEPS / "store" / f"{name}-{fingerprint([str(DEPS), *inputs])}"
    marker = folder / ".complete"
    if marker.exists():
        return folder
    with locked(folder):
        if marker.exists():
            return folder
        say(f"installing {name}")
        start = time.monotonic()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        fill(folder)
        marker.touch()
        say(f"installed {name} in {time.monotonic() - start:.0f} s")
    return folder


def publish(name: str, folder: Path) -> None:
    """Points .deps/NAME at a folder, for editors and builds that are run by hand."""
    link = DEPS / name
    if link.resolve() == folder:
        return
    with locked(DEPS / "store" / name):
        if link.is_dir() and not link.is_symlink():
            shutil.rmtree(link)
        link.unlink(missing_ok=True)
        link.symlink_to(folder.relative_to(DEPS))
