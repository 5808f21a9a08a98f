"""Finds a JDK that has the final FFM API, even when an older one is the default."""

import functools
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from tools.dev.fetch import conda
from tools.dev.process import DevError

# To build with. What is built also runs on `oldest()`.
MINIMUM = 22
INSTALL_FOLDERS = (
    "/usr/lib/jvm",
    "/usr/lib64/jvm",
    "/usr/java",
    "/opt",
    "/opt/java",
    "/Library/Java/JavaVirtualMachines",
    "~/Library/Java/JavaVirtualMachines",
    "~/.sdkman/candidates/java",
    "~/.jdks",
    "~/.gradle/jdks",
    "~/.asdf/installs/java",
    "~/.local/share/mise/installs/java",
)


@functools.cache
def home() -> Path:
    """The JDK to use: JAVA_HOME, else the one on PATH, else the newest that is installed."""
    preferred = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    if javac := shutil.which("javac"):
        preferred.append(Path(javac).resolve().parents[1])
    return find(preferred, [Path(folder).expanduser() for folder in INSTALL_FOLDERS])


def oldest() -> Path:
    """JDK 21, the oldest that the jars run on."""
    return conda.environment("jdk-21") / "lib/jvm"


def java() -> list[str | Path]:
    """The start of a command line that runs Java with native access granted."""
    return [home() / "bin/java", "--enable-native-access=ALL-UNNAMED"]


def find(preferred: Iterable[Path], folders: Iterable[Path]) -> Path:
    """The first preferred JDK that is new enough, else the newest one in some folders."""
    installed = [
        candidate
        for folder in folders
        for pattern in ("*", "*/Contents/Home")
        for candidate in sorted(folder.glob(pattern))
    ]
    too_old = {}
    for candidate in [*preferred, *sorted(installed, key=_version, reverse=True)]:
        version = _version(candidate)
        if version >= MINIMUM:
            return candidate
        if version:
            too_old[candidate.resolve()] = f"{version} in {candidate}"
    found = ", ".join(too_old.values()) or "none"
    raise DevError(f"needs a JDK {MINIMUM} or newer (found: {found}); install one or set JAVA_HOME")


def _version(candidate: Path) -> int:
    """The feature release of a JDK; 0 for anything else, a runtime with no compiler included."""
    try:
        release = (candidate / "release").read_text()
    except OSError:
        return 0
    number = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', release)
    return int(number[1]) if number and (candidate / "bin/javac").exists() else 0
